import org.apache.flink.connector.datagen.table.DataGenTableSourceFactory;

/** A connector that is in no distribution of Flink. */
public class IdsConnector extends DataGenTableSourceFactory {
  @Override
  public String factoryIdentifier() {
    return "ids";
  }
}
