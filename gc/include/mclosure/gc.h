/* A precise, generational, copying collector for C with M-closures.

   The collector moves objects, so it must be shown every variable that refers
   to one. A function that holds references across an allocation defines a
   scanner, and passes it to its callees in place of the one that it was given:

     struct pair { struct pair *rest; long value; };
     typedef struct pair *GC_REF list;
     static const gc_layout pair_layout =
         GC_LAYOUT(struct pair, GC_FIELD(struct pair, rest));

     list cons(gc_scanner older, long value, list rest) {
       void scan mclosure (gc_mover move) { rest = move(rest); older(move); }
       list pair = gc_allocate(scan, &pair_layout);
       *pair = (struct pair){rest, value};
       return pair;
     }

   The chain ends in gc_no_roots, or in a scanner of your global variables.

   - A reference is null, the address that an allocation returned, an address
     outside the heap, or an immediate: any word that is not a multiple of 8.
     A pointer into an object lasts only until the next call that takes a
     scanner: no other call collects.
   - From then on, references are stored into the object with GC_WRITE.
   - Each thread has a heap of its own, made at first use and freed with the
     thread. References do not pass between threads.

   cc-ext needs no flag for this header or its library, and gives both to other
   compilers with --export-collector=DIR. The environment variable MCLOSURE_GC
   takes the lab's flags, as in MCLOSURE_GC="--gc-stress --gc-verify". */

#ifndef MCLOSURE_GC_H
#define MCLOSURE_GC_H

#include <stddef.h>
#include <stdint.h>

/* Marks a typedef as a reference, for -Wunscanned-root. */
#ifdef __CC_EXT__
#define GC_REF __attribute__((gc_ref))
#else
#define GC_REF
#endif

typedef void *GC_REF gc_ref;

/* Keeps an object alive, and returns its new address. */
typedef gc_ref (*gc_mover)(gc_ref);

/* Applies the mover to one frame's references, then calls the older scanner. */
typedef void (*gc_scanner) mclosure (gc_mover);

static inline void gc_no_roots mclosure (gc_mover move) { (void)move; }

/* The low three bits of an immediate are yours, as long as one is set. These
   use the lowest for integers of 63 bits. */
#define gc_from_integer(integer) ((gc_ref)((uintptr_t)(integer) << 1 | 1))
#define gc_to_integer(reference) ((intptr_t)(reference) >> 1)
#define gc_is_integer(reference) ((int)((uintptr_t)(reference) & 1))

/* `count` adjacent references, `offset` bytes into a struct. */
typedef struct {
  size_t offset, count;
} gc_run;

/* Describes a struct. It must outlive the objects that it describes. */
typedef struct {
  const char *name;    /* for the lab's reports */
  size_t size;         /* in bytes */
  uint64_t references; /* bit i is set if word i is a reference */
  const gc_run *runs;  /* further references, anywhere in the struct */
  size_t run_count;
  /* For a struct that ends in a flexible array: the offsets of its length and of
     the array, the size of an element, and whether the elements are references. */
  size_t length_offset, tail_offset, element_size;
  int has_reference_tail;
} gc_layout;

/* `fields` is 0, or a GC_FIELD for each reference, joined by |:
     GC_LAYOUT(struct tree, GC_FIELD(struct tree, left) | GC_FIELD(struct tree, right))
   An array member takes one for each element, as in GC_FIELD(struct tree, child[1]). */
#define GC_LAYOUT(type, fields) {GC_STRUCT_(type, #type), .references = fields}
#define GC_FIELD(type, field)                                                   \
  (((uint64_t)1 << offsetof(type, field) / 8 % 64) +                            \
   GC_CHECK_(sizeof(((type *)0)->field) == 8 && offsetof(type, field) % 8 == 0 && \
                 GC_MAY_REFER_(((type *)0)->field),                             \
             "GC_FIELD: the field must be one aligned pointer") +               \
   GC_CHECK_(offsetof(type, field) < sizeof(type),                              \
             "GC_FIELD: a flexible array needs GC_LAYOUT_WITH_REFERENCES") +    \
   GC_CHECK_(offsetof(type, field) < 64 * 8,                                    \
             "GC_FIELD: the field must be in the first 64 words; use GC_LARGE_LAYOUT"))

/* A struct of any size, at file scope. It takes a GC_FIELDS for each member that
   is a reference or an array of them:
     GC_LARGE_LAYOUT(struct vm, GC_FIELDS(struct vm, stack), GC_FIELDS(struct vm, globals)) */
#define GC_LARGE_LAYOUT(type, ...)                                              \
  {GC_STRUCT_(type, #type), .runs = (const gc_run[]){__VA_ARGS__},              \
   .run_count = sizeof((const gc_run[]){__VA_ARGS__}) / sizeof(gc_run)}
#define GC_FIELDS(type, field)                                                  \
  {offsetof(type, field),                                                       \
   sizeof(((type *)0)->field) / 8 +                                             \
       GC_CHECK_(__alignof__(((type *)0)->field) == 8 &&                        \
                     offsetof(type, field) % 8 == 0 &&                          \
                     GC_MAY_REFER_(((type *)0)->field),                         \
                 "GC_FIELDS: the field must be aligned pointers") +             \
       GC_CHECK_(offsetof(type, field) < sizeof(type),                          \
                 "GC_FIELDS: a flexible array needs GC_LAYOUT_WITH_REFERENCES")}

/* A struct that ends in the flexible array `tail`: of references, or of bytes or
   any other data. gc_allocate_flexible sets its member `length`, a const size_t.
     struct closure { gc_ref code; const size_t count; gc_ref captured[]; };
     GC_LAYOUT_WITH_REFERENCES(struct closure, GC_FIELD(struct closure, code), count, captured) */
#define GC_LAYOUT_WITH_REFERENCES(type, fields, length, tail)                   \
  {GC_STRUCT_(type, #type), .references = fields, GC_TAIL_(type, length, tail), \
   .has_reference_tail =                                                        \
       1 + GC_CHECK_(sizeof(((type *)0)->tail[0]) == 8 &&                       \
                         offsetof(type, tail) % 8 == 0 &&                       \
                         GC_MAY_REFER_(((type *)0)->tail[0]),                   \
                     "GC_LAYOUT_WITH_REFERENCES: each element must be one aligned pointer")}
#define GC_LAYOUT_WITH_BYTES(type, fields, length, tail)                        \
  {GC_STRUCT_(type, #type), .references = fields, GC_TAIL_(type, length, tail)}

/* These four return zeroed memory aligned to 8 bytes, or null if the heap is
   exhausted. The heap remains usable after that. */
static inline gc_ref gc_allocate(gc_scanner scan, const gc_layout *layout);
static inline gc_ref gc_allocate_array(gc_scanner scan, size_t references);
static inline gc_ref gc_allocate_bytes(gc_scanner scan, size_t bytes);
static inline gc_ref gc_allocate_flexible(gc_scanner scan, const gc_layout *layout,
                                          size_t length);

/* The number of elements in an array or a flexible array, or of bytes in any
   other object. */
size_t gc_length(gc_ref object);

/* What a reference is, unless it is an address outside the heap. */
typedef enum {
  GC_KIND_STRUCT, GC_KIND_ARRAY, GC_KIND_BYTES, GC_KIND_EPHEMERON,
  GC_KIND_NULL, GC_KIND_IMMEDIATE
} gc_kind;
static inline gc_kind gc_kind_of(gc_ref reference);

/* The layout that a struct was allocated with; null for every other kind. */
static inline const gc_layout *gc_layout_of(gc_ref reference);

/* Does `field = value` with the write barrier. Neither argument may allocate:
   the field could move after its address was taken. A variable may be written
   so too, but must still be shown by a scanner. */
#define GC_WRITE(field, value) gc_write(&(field), (gc_ref)(1 ? (value) : (field)))
static inline void gc_write(void *field, gc_ref value);

/* Makes `count` adjacent variables outside the heap roots of every collection,
   until they are removed or the heap is freed. Stores to them need no barrier. */
void gc_add_roots(void *first, size_t count);
void gc_remove_roots(void *first);

/* Keeps an object alive and where it is until gc_unpin, and returns its address,
   which needs no scanner until then. Pins nest, and neither call collects. Other
   threads may not touch the object while this one collects. */
void *gc_pin(gc_ref object);
void gc_unpin(const void *object);

/* Collects the whole heap. Returns 0 if it is exhausted even so. */
static inline int gc_collect(gc_scanner scan);

/* An ephemeron keeps its value only while something else keeps its key; after
   that both fields are null. With a null value it is a weak reference. Making
   one moves `key` and `value` itself, and returns null if the heap is exhausted. */
typedef struct {
  gc_ref const key, value;
} *GC_REF gc_ephemeron;
static inline gc_ephemeron gc_make_ephemeron(gc_scanner scan, gc_ref key, gc_ref value);

/* Calls finalise(data) after the collection that finds the object dead, or when
   the heap is freed; the main thread's is not freed at exit. The finaliser must
   not use the heap. */
void gc_on_death(gc_ref object, void (*finalise)(void *), void *data);

/* A hash of the object's identity that does not change when it moves. */
uint64_t gc_hash(gc_ref object);

/* Frees this thread's heap, if it has one, and makes a new one with these flags
   followed by those in MCLOSURE_GC. Returns null, or a message that says what
   is wrong and lasts until the next call. A mistaken flag leaves the old heap. */
const char *gc_configure(const char *flags);

/* A figure that --gc-stats prints, such as "collections" or "bytes copied";
   -1 if there is none of that name. */
int64_t gc_stat(const char *name);

/* ---- The rest is implementation. Names that end in _ may change, so link
   with the library of the same release. ---- */

/* Zero, or an error at compile time. Under -std=c99, glibc makes _Static_assert
   a macro that cannot stand in a struct. */
#if __STDC_VERSION__ >= 201112L
#define GC_CHECK_(holds, why) (0 * sizeof(struct { _Static_assert(holds, why); char c_; }))
#else
#define GC_CHECK_(holds, why) (0 * sizeof(struct { int gc_layout_is_valid : (holds) ? 1 : -1; }))
#endif

/* A reference is a pointer or an integer, so never floating, nor made of smaller parts. */
#define GC_MAY_REFER_(member)                                                   \
  (__alignof__(__typeof__(member)) == 8 &&                                      \
   !__builtin_types_compatible_p(__typeof__(member), double) &&                 \
   !__builtin_types_compatible_p(__typeof__(member), double[]))

#define GC_STRUCT_(type, text)                                                  \
  .name = text,                                                                 \
  .size = sizeof(type) + GC_CHECK_(__alignof__(type) <= 8,                      \
                                   "GC_LAYOUT: objects are aligned to only 8 bytes")
#define GC_TAIL_(type, length, tail)                                            \
  .length_offset = offsetof(type, length) +                                     \
      GC_CHECK_(__builtin_types_compatible_p(__typeof__(&((type *)0)->length),  \
                                             const size_t *) &&                 \
                    offsetof(type, length) % 8 == 0,                            \
                "the length of a flexible array must be a const size_t"),       \
  .tail_offset = offsetof(type, tail) +                                         \
      GC_CHECK_(offsetof(type, tail) + 8 > sizeof(type),                        \
                "a flexible array must end its struct"),                        \
  .element_size = sizeof(((type *)0)->tail[0])

typedef struct {
  uintptr_t next, limit;
  uintptr_t young_start, young_size;
  void **remembered_next, **remembered_limit;
  uintptr_t collection_wanted;
} gc_area_;

/* An object's hidden header is its kind, plus the address of its layout or its
   length * 8. A struct that is followed by elements has a kind of its own. */
enum { GC_FLEXIBLE_ = 4, GC_MAX_INLINE_ = 65536 };

gc_area_ *gc_thread_area_(void);
int gc_reserve_(size_t size);
gc_ref gc_allocate_reserved_(uintptr_t header, size_t size);
void gc_remember_(void *field);
void gc_begin_(int major);
gc_ref gc_move_(gc_ref reference);
int gc_finish_(void);

/* cc-ext --walk-view=FILE defines this macro, and then adds the calls itself. */
#ifdef GC_WALK_VIEW_
void gc_view_file_(const char *path);
void gc_view_pass_(const void *closure, const char *function, const char *scanner,
                   const char *file, int line);
void gc_view_call_(const void *closure);
void gc_view_return_(const void *closure);
void gc_view_slot_(const char *name, const char *file, int line);
static __attribute__((constructor)) void gc_view_start_(void) { gc_view_file_(GC_WALK_VIEW_); }
#endif

static inline gc_area_ *gc_area_now_(void) {
  static _Thread_local gc_area_ *area;
  return area ? area : (area = gc_thread_area_());
}

/* The closures are called from here, so the collector never sees the stack. */
static inline int gc_run_(gc_scanner scan, int major) {
  gc_begin_(major);
  if (scan)
    scan(gc_move_);
  return gc_finish_();
}

static inline int gc_collect(gc_scanner scan) { return gc_run_(scan, 1); }

static __attribute__((noinline, unused)) gc_ref
gc_allocate_slowly_(gc_scanner scan, uintptr_t header, size_t size) {
  if (!gc_reserve_(size) && !gc_run_(scan, 0))
    return NULL;
  return gc_allocate_reserved_(header, size);
}

static inline size_t gc_size_(size_t bytes) { return bytes ? (bytes + 15) & ~(size_t)7 : 16; }

static inline gc_ref gc_object_(gc_scanner scan, uintptr_t header, size_t bytes) {
  size_t size = gc_size_(bytes);
  gc_area_ *area = gc_area_now_();
  if (size > GC_MAX_INLINE_ || area->next + size > area->limit)
    return gc_allocate_slowly_(scan, header, size);
  uintptr_t *object = (uintptr_t *)area->next;
  area->next += size;
  object[0] = header;
  __builtin_memset(object + 1, 0, size - 8);
  return object + 1;
}

static inline gc_ref gc_allocate(gc_scanner scan, const gc_layout *layout) {
  return gc_object_(scan, (uintptr_t)layout, layout->size);
}

static inline gc_ref gc_allocate_array(gc_scanner scan, size_t references) {
  if (references > SIZE_MAX / 16)
    return NULL;
  return gc_object_(scan, references * 8 + GC_KIND_ARRAY, references * 8);
}

static inline gc_ref gc_allocate_bytes(gc_scanner scan, size_t bytes) {
  if (bytes > SIZE_MAX / 16)
    return NULL;
  return gc_object_(scan, bytes * 8 + GC_KIND_BYTES, bytes);
}

static inline gc_ref gc_allocate_flexible(gc_scanner scan, const gc_layout *layout,
                                          size_t length) {
  size_t bytes;
  if (!layout->element_size)
    return gc_allocate(scan, layout);
  if (__builtin_mul_overflow(length, layout->element_size, &bytes) || bytes > SIZE_MAX / 16)
    return NULL;
  char *object = gc_object_(scan, (uintptr_t)layout + GC_FLEXIBLE_, layout->size + bytes);
  if (object)
    *(size_t *)(object + layout->length_offset) = length;
  return object;
}

static inline gc_kind gc_kind_of(gc_ref reference) {
  if (!reference || (uintptr_t)reference % 8)
    return reference ? GC_KIND_IMMEDIATE : GC_KIND_NULL;
  return (gc_kind)(((const uintptr_t *)reference)[-1] % GC_FLEXIBLE_);
}

static inline const gc_layout *gc_layout_of(gc_ref reference) {
  if (gc_kind_of(reference) != GC_KIND_STRUCT)
    return NULL;
  return (const gc_layout *)(((const uintptr_t *)reference)[-1] & ~(uintptr_t)7);
}

static inline gc_ephemeron gc_make_ephemeron(gc_scanner scan, gc_ref key, gc_ref value) {
  if (!gc_reserve_(24)) {
    gc_begin_(0);
    key = gc_move_(key);
    value = gc_move_(value);
    if (scan)
      scan(gc_move_);
    if (!gc_finish_())
      return NULL;
  }
  gc_ref *fields = gc_allocate_reserved_(GC_KIND_EPHEMERON, 24);
  fields[0] = key;
  fields[1] = value;
  return (gc_ephemeron)fields;
}

/* A field whose old value was young is in the remembered set already. */
static inline void gc_write(void *field, gc_ref value) {
  typedef void *__attribute__((may_alias)) any_pointer;
  gc_area_ *area = gc_area_now_();
  uintptr_t start = area->young_start, size = area->young_size;
  uintptr_t old = (uintptr_t) * (any_pointer *)field;
  *(any_pointer *)field = value;
  if ((uintptr_t)value - start >= size || (uintptr_t)field - start < size ||
      (uintptr_t)value % 8 || (old - start < size && old % 8 == 0))
    return;
  if (area->remembered_next == area->remembered_limit)
    gc_remember_(field);
  else
    *area->remembered_next++ = field;
}

#endif
