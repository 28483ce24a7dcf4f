export * from './check/index.js'
export * from './client/index.js'
export * from './environments/index.js'
export * from './streaming/index.js'
