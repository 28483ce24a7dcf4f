/** "1 slot", "16 slots". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  // The first use of a locale takes longer than a short command's own work.
  const digits = amount < 1000 ? String(amount) : amount.toLocaleString('en-US')
  return `${digits} ${amount === 1 ? noun : plural}`
}

/** "a, b, c and 4 more". */
export function some(items: readonly string[], most = 3): string {
  const rest = items.length - most
  return items.slice(0, most).join(', ') + (rest > 0 ? ` and ${count(rest, 'more', 'more')}` : '')
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${Math.round(bytes)} B`
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10))
  return `${(bytes / 1024 ** power).toFixed(1)} ${' KMGT'[power]}B`
}
