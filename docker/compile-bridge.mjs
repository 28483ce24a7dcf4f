// Compiles java/ against the Flink in FLINK_HOME, so that an image without a JDK can run jars.
import { flinkForJars } from '../build/src/jars/options.js'
import { bridgeClasses } from '../build/src/jvm/compile.js'

console.log(await bridgeClasses(flinkForJars()))
