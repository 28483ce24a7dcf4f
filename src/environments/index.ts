export {
  LocalStreamEnvironment,
  RemoteStreamEnvironment,
  StreamExecutionEnvironment,
} from './environments.js'
