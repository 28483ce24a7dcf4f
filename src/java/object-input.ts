import { InvalidInputError } from '../core/errors.js'
import { DataInput } from './data-input.js'
import { JavaClass, JavaEnum, type JavaField, JavaObject, type JavaValue } from './java-value.js'
import { BASE_WIRE_HANDLE, SC, STREAM_HEADER, TC } from './protocol.js'
import { LimitError, ReadBudget } from './read-budget.js'

/** A JVM's own stack gives out at a few thousand levels, so no real client gets near this. */
const MAX_DEPTH = 50_000
const MAX_CLASS_LINEAGE = 100
const MAX_FIELDS = 2000
/** A guess that fails is paid for like this many values. */
const RETRY_COST = 500
/** An object takes about the memory of this many values. */
const OBJECT_COST = 8

const PRIMITIVE_SIZES = new Map(Object.entries({ B: 1, Z: 1, C: 2, S: 2, I: 4, F: 4, J: 8, D: 8 }))

/** An array or an object whose content is being read. They are stacked on the heap, to any depth. */
type Frame = ArrayFrame | ObjectFrame

interface ArrayFrame {
  readonly object: undefined
  readonly items: JavaValue[]
  readonly length: number
}

interface ObjectFrame {
  readonly object: JavaObject
  /** Which class of its lineage, and which field of that. */
  level: number
  field: number
  guess: Guess | undefined
}

/**
 * A `writeObject` may leave out the fields that its class declares, and the stream does not say so.
 * The fields are tried first, and this is how far the reading had come before them.
 */
interface Guess {
  readonly position: number
  readonly handles: number
  readonly values: number
  readonly annotations: number
  /** Why the fields could not be read. */
  failure: unknown
}

/** Reads the first object of a Java serialization stream as data. No class is ever loaded. */
export function readJavaStream(bytes: Uint8Array, budget = new ReadBudget()): JavaValue {
  const root: JavaValue[] = []
  new ObjectInput(bytes, budget).readInto(root)
  return root[0] ?? null
}

/** For users' own objects, which may be vast or written in odd ways: as much as could be read. */
export function readJavaStreamPrefix(bytes: Uint8Array, budget: ReadBudget): JavaValue {
  const root: JavaValue[] = []
  try {
    new ObjectInput(bytes, budget).readInto(root)
  } catch (error) {
    if (!(error instanceof InvalidInputError) || root.length === 0) throw error
  }
  return root[0] ?? null
}

/** Each value is put in its place before its content is read, since content may refer back to it. */
class ObjectInput {
  readonly #input: DataInput
  readonly #budget: ReadBudget
  readonly #handles: JavaValue[] = []
  readonly #frames: Frame[] = []
  /** Descriptors within descriptors, which do use the call stack. */
  #descriptorDepth = 0

  constructor(bytes: Uint8Array, budget: ReadBudget) {
    this.#input = new DataInput(bytes)
    this.#budget = budget
  }

  readInto(target: JavaValue[]): void {
    const header = this.#input.int() >>> 0
    if (header !== STREAM_HEADER)
      throw new InvalidInputError(
        `invalid stream header: ${hex(header, 8)}`,
        'java.io.StreamCorruptedException',
      )
    this.#wholeValue(target)
  }

  #wholeValue(target: JavaValue[]): void {
    const frames = this.#frames
    const base = frames.length
    this.#value(target)
    while (frames.length > base) {
      try {
        const frame = frames[frames.length - 1] as Frame
        if (frame.object ? this.#objectData(frame) : this.#items(frame)) frames.pop()
      } catch (error) {
        this.#guessAgain(error, base)
      }
    }
  }

  /** Returns whether the value is whole. If not, its content is next to be read. */
  #value(target: JavaValue[]): boolean {
    this.#budget.spend(1)
    const code = this.#input.byte()
    switch (code) {
      case TC.NULL:
        target.push(null)
        return true
      case TC.REFERENCE:
        target.push(this.#reference())
        return true
      case TC.STRING:
        target.push(this.#register(this.#text()))
        return true
      case TC.OBJECT:
        return this.#object(this.#class(), target)
      case TC.ARRAY:
        return this.#array(this.#class(), target)
      case TC.ENUM:
        target.push(this.#constant())
        return true
      case TC.CLASS:
        target.push(this.#register(this.#class()))
        return true
      case TC.LONGSTRING:
        target.push(this.#register(this.#text(Number(this.#input.long()))))
        return true
      case TC.CLASSDESC:
      case TC.PROXYCLASSDESC:
        target.push(this.#classDescriptor(code))
        return true
      default:
        throw this.#invalidCode(code)
    }
  }

  #invalidCode(code: number): InvalidInputError {
    return this.#input.corrupt(`invalid type code: ${hex(code, 2)}`)
  }

  /** Long text is paid for, since back references can have one stream read many times. */
  #text(size?: number): string {
    const text = this.#input.utf(size)
    this.#budget.spend(text.length >> 8)
    return text
  }

  #register<T extends JavaValue>(value: T): T {
    this.#handles.push(value)
    return value
  }

  #reference(): JavaValue {
    const handle = this.#input.int()
    const value = this.#handles[handle - BASE_WIRE_HANDLE]
    if (value === undefined) throw this.#input.corrupt(`invalid handle value: ${hex(handle, 8)}`)
    return value
  }

  #string(): string {
    this.#budget.spend(1)
    const code = this.#input.byte()
    if (code === TC.STRING) return this.#register(this.#text())
    if (code === TC.LONGSTRING) return this.#register(this.#text(Number(this.#input.long())))
    const value = code === TC.REFERENCE && this.#reference()
    if (typeof value === 'string') return value
    throw this.#input.corrupt('A string was expected')
  }

  #class(): JavaClass {
    this.#budget.spend(1)
    const code = this.#input.byte()
    if (code === TC.CLASSDESC || code === TC.PROXYCLASSDESC) return this.#classDescriptor(code)
    if (code !== TC.REFERENCE && code !== TC.NULL) throw this.#invalidCode(code)
    const value = code === TC.REFERENCE && this.#reference()
    if (value instanceof JavaClass && value.lineage.length > 0) return value
    throw this.#input.corrupt('A class descriptor was expected')
  }

  #classDescriptor(code: number): JavaClass {
    const input = this.#input
    const isProxy = code === TC.PROXYCLASSDESC
    const type = this.#register(new JavaClass(isProxy ? '$Proxy' : this.#text()))
    const fields: JavaField[] = []
    if (isProxy) {
      for (let interfaces = input.count(2); interfaces > 0; interfaces--) {
        this.#budget.spend(1)
        this.#text()
      }
    } else {
      input.skip(8)
      type.flags = input.byte()
      for (let left = input.count(1, input.short()); left > 0; left--) fields.push(this.#field())
    }
    type.complete(fields, this.#superclass())
    if (type.lineage.length > MAX_CLASS_LINEAGE || type.fieldCount > MAX_FIELDS)
      throw this.#vastClass()
    this.#budget.spend(type.lineage.length)
    return type
  }

  /** The end of a descriptor: its annotations, which say nothing of interest, and its superclass. */
  #superclass(): JavaClass | undefined {
    const input = this.#input
    if (this.#descriptorDepth >= MAX_CLASS_LINEAGE) throw this.#vastClass()
    this.#descriptorDepth++
    try {
      while (input.peekByte() !== TC.ENDBLOCKDATA) if (!this.#block()) this.#wholeValue([])
      input.skip(1)
      if (input.peekByte() !== TC.NULL) return this.#class()
      input.skip(1)
      return undefined
    } finally {
      this.#descriptorDepth--
    }
  }

  #vastClass(): InvalidInputError {
    return this.#input.corrupt(
      `A class has more than ${MAX_CLASS_LINEAGE} superclasses or ${MAX_FIELDS} fields`,
    )
  }

  #field(): JavaField {
    this.#budget.spend(1)
    const type = String.fromCharCode(this.#input.byte())
    const name = this.#text()
    if (type === 'L' || type === '[') this.#string()
    else if (!PRIMITIVE_SIZES.has(type)) throw this.#input.corrupt('A field has no valid type')
    return { name, type }
  }

  #constant(): JavaEnum {
    this.#class()
    const handle = this.#handles.push(null) - 1
    const constant = new JavaEnum(this.#string())
    this.#handles[handle] = constant
    return constant
  }

  #enter(frame: Frame): false {
    if (this.#frames.push(frame) <= MAX_DEPTH) return false
    throw new LimitError(
      `The stream nests objects deeper than the limit of ${MAX_DEPTH} levels.`,
      'java.io.InvalidObjectException',
    )
  }

  #array(type: JavaClass, target: JavaValue[]): boolean {
    if (!type.name.startsWith('[')) throw this.#input.corrupt('An array class was expected')
    const itemSize = PRIMITIVE_SIZES.get(type.name.charAt(1))
    const length = this.#input.count(itemSize)
    this.#budget.spend(OBJECT_COST)
    if (itemSize) {
      target.push(this.#register(this.#input.bytes(length * itemSize)))
      return true
    }
    const items = this.#register<JavaValue[]>([])
    target.push(items)
    return this.#enter({ object: undefined, items, length })
  }

  #items({ items, length }: ArrayFrame): boolean {
    while (items.length < length) if (!this.#value(items)) return false
    return true
  }

  #object(type: JavaClass, target: JavaValue[]): boolean {
    const object = this.#register(new JavaObject(type))
    target.push(object)
    this.#budget.spend(OBJECT_COST + type.lineage.length)
    if (type.flags & SC.EXTERNALIZABLE && !(type.flags & SC.BLOCK_DATA))
      throw this.#input.corrupt(`${type.name} is written in the protocol of Java 1.1`)
    return this.#enter({ object, level: 0, field: 0, guess: undefined })
  }

  /** Goes on until the object is whole, or a value in it is not. */
  #objectData(frame: ObjectFrame): boolean {
    const { object } = frame
    const { type, values } = object
    if (type.flags & SC.EXTERNALIZABLE) return this.#annotations(object)
    for (; frame.level < type.lineage.length; frame.level++) {
      const { name, flags, fields } = type.lineage[frame.level] as JavaClass
      const isCustom = (flags & SC.WRITE_METHOD) !== 0
      // The JDK's classes always write their fields.
      if (isCustom && frame.field === 0 && fields.length > 0 && !name.startsWith('java.'))
        frame.guess = this.#guess(object)
      while (frame.field < fields.length) {
        const field = fields[frame.field++] as JavaField
        if (field.type !== 'L' && field.type !== '[') values.push(this.#primitive(field.type))
        else if (!this.#value(values)) return false
      }
      if (isCustom && !this.#annotations(object)) return false
      frame.field = 0
      frame.guess = undefined
    }
    return true
  }

  #guess({ values, annotations }: JavaObject): Guess {
    return {
      position: this.#input.position,
      handles: this.#handles.length,
      values: values.length,
      annotations: annotations?.length ?? 0,
      failure: undefined,
    }
  }

  /** Goes back to the innermost object that may have left out its fields, or else throws. */
  #guessAgain(error: unknown, base: number): void {
    if (!(error instanceof InvalidInputError) || error instanceof LimitError) throw error
    const frames = this.#frames
    let failure: unknown = error
    for (; frames.length > base; frames.pop()) {
      const frame = frames[frames.length - 1] as Frame
      if (!frame.object || !frame.guess) continue
      const { object, guess } = frame
      if (guess.failure) {
        failure = guess.failure
        continue
      }
      const { fields } = object.type.lineage[frame.level] as JavaClass
      const wasted = this.#input.position - guess.position
      this.#budget.spend(RETRY_COST + fields.length + (wasted >> 6))
      guess.failure = failure
      this.#input.position = guess.position
      this.#handles.length = guess.handles
      object.annotations?.splice(guess.annotations)
      object.values.length = guess.values
      object.values.push(...fields.map(() => null))
      frame.field = fields.length
      return
    }
    throw failure
  }

  #primitive(type: string): JavaValue {
    this.#budget.spend(1)
    const input = this.#input
    switch (type) {
      case 'Z':
        return input.byte() !== 0
      case 'B':
        return (input.byte() << 24) >> 24
      case 'C':
        return String.fromCharCode(input.short())
      case 'S':
        return input.short()
      case 'I':
        return input.int()
      case 'J':
        return input.long()
      case 'F':
        return input.float()
      default:
        return input.double()
    }
  }

  #annotations(object: JavaObject): boolean {
    object.annotations ??= []
    const { annotations } = object
    while (this.#input.peekByte() !== TC.ENDBLOCKDATA) {
      const block = this.#block()
      if (block) annotations.push(block)
      else if (!this.#value(annotations)) return false
    }
    this.#input.skip(1)
    return true
  }

  /** Undefined unless raw data is next. */
  #block(): Buffer | undefined {
    const input = this.#input
    const code = input.peekByte()
    if (code !== TC.BLOCKDATA && code !== TC.BLOCKDATALONG) return undefined
    this.#budget.spend(OBJECT_COST)
    input.skip(1)
    return input.bytes(code === TC.BLOCKDATA ? input.byte() : input.int())
  }
}

function hex(value: number, digits: number): string {
  return (value >>> 0).toString(16).toUpperCase().padStart(digits, '0')
}
