/** Longs are bigints. Arrays of primitives and blocks of raw data are buffers. */
export type JavaValue =
  | null
  | boolean
  | number
  | bigint
  | string
  | Buffer
  | JavaObject
  | JavaEnum
  | JavaClass
  | JavaValue[]

export interface JavaField {
  readonly name: string
  /** The JVM's letter for its type. */
  readonly type: string
}

/** A class as a stream describes it. Streams name superclasses, never interfaces. */
export class JavaClass {
  readonly name: string
  flags = 0
  fields: readonly JavaField[] = []
  /** The topmost serializable class first, this one last. Empty while it is being read. */
  lineage: readonly JavaClass[] = []
  /** Of its whole lineage. */
  fieldCount = 0
  #simpleName: string | undefined
  #allFields: readonly JavaField[] | undefined

  constructor(name: string) {
    this.name = name
  }

  /** Without its package, but with its outer class: `GlobalWindows$EndOfStreamTrigger`. */
  get simpleName(): string {
    this.#simpleName ??= this.name.slice(this.name.lastIndexOf('.') + 1)
    return this.#simpleName
  }

  /** Those of its whole lineage, in order. */
  get allFields(): readonly JavaField[] {
    if (this.fieldCount === this.fields.length) return this.fields
    this.#allFields ??= ([] as JavaField[]).concat(...this.lineage.map(({ fields }) => fields))
    return this.#allFields
  }

  complete(fields: readonly JavaField[], superclass: JavaClass | undefined): void {
    this.fields = fields
    this.fieldCount = fields.length + (superclass?.fieldCount ?? 0)
    this.lineage = superclass ? [...superclass.lineage, this] : [this]
  }
}

export class JavaEnum {
  readonly constant: string

  constructor(constant: string) {
    this.constant = constant
  }
}

export class JavaObject {
  readonly type: JavaClass
  /** Of `type.allFields`. */
  readonly values: JavaValue[] = []
  /** What `writeObject` or `writeExternal` wrote besides the fields. */
  annotations: JavaValue[] | undefined

  constructor(type: JavaClass) {
    this.type = type
  }

  /** Null if there is no such field. A subclass's field hides its superclass's. */
  get(name: string): JavaValue {
    const { allFields } = this.type
    for (let index = allFields.length - 1; index >= 0; index--) {
      if ((allFields[index] as JavaField).name === name) return this.values[index] ?? null
    }
    return null
  }

  /** Whether its class or a superclass has one of these simple names. */
  isA(...simpleNames: readonly string[]): boolean {
    return this.type.lineage.some((type) => simpleNames.includes(type.simpleName))
  }
}
