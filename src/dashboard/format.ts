const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 })
const SHORT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })

export const whole = (value: number): string => WHOLE.format(value)
export const short = (value: number): string => SHORT.format(value)
export const percent = (share: number): string => `${Math.round(share * 100)}%`

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`
}

export function bytes(size: number): string {
  const units = ['B', 'KB', 'MB', 'GB', 'TB', 'PB']
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, size)) / 10))
  return `${Number((size / 1024 ** power).toFixed(1))} ${units[power]}`
}

/** In UTC, as the manual clock and daily load curves are. */
export function dateAndTime(time: number): string {
  return new Date(time).toISOString().slice(0, 19).replace('T', ' ')
}

/** With its date, unless that is today's. */
export function instant(time: number, now: number): string {
  const text = dateAndTime(time)
  return text.startsWith(dateAndTime(now).slice(0, 10)) ? text.slice(11) : text
}

const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
] as const

/** In its two largest units. */
export function duration(ms: number): string {
  const first = UNITS.findIndex(([, size]) => ms >= size)
  if (first < 0) return `${Math.max(0, ms)} ms`
  let rest = ms
  const parts = UNITS.slice(first, first + 2).flatMap(([unit, size]) => {
    const count = Math.floor(rest / size)
    rest -= count * size
    return count > 0 ? `${count} ${unit}` : []
  })
  return parts.join(' ')
}

export function clipped(text: string, length = 200): string {
  return text.length > length ? `${[...text.slice(0, length + 1)].slice(0, -1).join('')}…` : text
}

export const jobName = ({ name }: { name: string }): string => clipped(name.trim()) || '(no name)'
