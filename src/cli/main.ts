#!/usr/bin/env node
// `npm run build` replaces this file with a launcher of the bundle.
import { main } from './program.js'

await main()
