// Over a table of text, only the words can tell a title from a header.

const WORDS = new Set(
  (
    'account action address age album amount answer artist author balance book brand category ' +
    'city class client code color colour comment company cost count country currency customer ' +
    'date day department dept description destination email employee event file first from full ' +
    'gender group host id item job key kind label language last level location login manager ' +
    'message method month name note number office order origin owner page path person phone ' +
    'place player price product qty quantity question rating region role salary score sensor sku ' +
    'source state status store street subject surname tag target team text time timestamp title ' +
    'to total town type unit url user username value word year zip'
  ).split(' '),
)

const wordsOf = (field: string): string[] => field.match(/\p{Lu}+(?!\p{Ll})|\p{L}\p{Ll}*/gu) ?? []

const isKnown = (word: string): boolean => WORDS.has(word) || WORDS.has(word.replace(/s$/, ''))

/** Whether it consists of words that often name a column, as `firstName` and `Order ID` do. */
export function isColumnName(field: string): boolean {
  const words = wordsOf(field)
  return words.length > 0 && words.every((word) => isKnown(word.toLowerCase()))
}
