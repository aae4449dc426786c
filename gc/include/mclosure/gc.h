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

   - A reference is null, the address that an allocation returned, or an
     address outside the heap. A pointer into an object lasts only until the
     next call that takes a scanner: no other call collects.
   - From then on, references are stored into the object with GC_WRITE.
   - Each thread has a heap of its own, made at first use and freed with the
     thread. References do not pass between threads.

   `cc-ext --run` needs no flag for this header. Otherwise link with
   libmclosure_gc.a. The environment variable MCLOSURE_GC takes the lab's flags,
   as in MCLOSURE_GC="--gc-stress --gc-verify". */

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

/* Describes a struct. It must outlive the objects that it describes. */
typedef struct {
  const char *name;    /* for the lab's reports */
  size_t size;         /* in bytes */
  uint64_t references; /* bit i is set if word i is a reference */
} gc_layout;

/* `fields` is 0, or a GC_FIELD for each reference, joined by |:
     GC_LAYOUT(struct tree, GC_FIELD(struct tree, left) | GC_FIELD(struct tree, right))
   An array member takes one for each element, as in GC_FIELD(struct tree, child[1]). */
#define GC_LAYOUT(type, fields)                                                 \
  {#type,                                                                       \
   sizeof(type) + GC_CHECK_(__alignof__(type) <= 8,                             \
                            "GC_LAYOUT: objects are aligned to only 8 bytes"),  \
   fields}
#define GC_FIELD(type, field)                                                   \
  (((uint64_t)1 << offsetof(type, field) / 8 % 64) +                            \
   GC_CHECK_(sizeof(((type *)0)->field) == 8 && offsetof(type, field) % 8 == 0, \
             "GC_FIELD: the field must be one aligned pointer") +               \
   GC_CHECK_(offsetof(type, field) < 64 * 8,                                    \
             "GC_FIELD: the field must be in the first 64 words"))

/* These three return zeroed memory aligned to 8 bytes, or null if the heap is
   exhausted. The heap remains usable after that. */
static inline gc_ref gc_allocate(gc_scanner scan, const gc_layout *layout);
static inline gc_ref gc_allocate_array(gc_scanner scan, size_t references);
static inline gc_ref gc_allocate_bytes(gc_scanner scan, size_t bytes);

/* The number of references in an array, or of bytes in any other object. */
size_t gc_length(gc_ref object);

/* Does `field = value` with the write barrier. Neither argument may allocate:
   the field could move after its address was taken. A variable may be written
   so too, but must still be shown by a scanner. */
#define GC_WRITE(field, value) gc_write(&(field), 1 ? (value) : (field))
static inline void gc_write(void *field, gc_ref value);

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

/* Zero, or an error at compile time. */
#define GC_CHECK_(holds, why) (0 * sizeof(struct { _Static_assert(holds, why); char c_; }))

typedef struct {
  uintptr_t next, limit;
  uintptr_t young_start, young_size;
  void **remembered_next, **remembered_limit;
  uintptr_t collection_wanted;
} gc_area_;

/* An object's hidden header is the address of its layout, or length * 8 + kind. */
enum { GC_ARRAY_ = 1, GC_BYTES_ = 2, GC_EPHEMERON_ = 3, GC_MAX_INLINE_ = 65536 };

gc_area_ *gc_thread_area_(void);
int gc_reserve_(size_t size);
gc_ref gc_allocate_reserved_(uintptr_t header, size_t size);
void gc_remember_(void *field);
void gc_begin_(int major);
gc_ref gc_move_(gc_ref reference);
int gc_finish_(void);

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

static inline gc_ref gc_object_(gc_scanner scan, uintptr_t header, size_t bytes) {
  size_t size = bytes ? (bytes + 15) & ~(size_t)7 : 16;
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
  return gc_object_(scan, references * 8 + GC_ARRAY_, references * 8);
}

static inline gc_ref gc_allocate_bytes(gc_scanner scan, size_t bytes) {
  if (bytes > SIZE_MAX / 16)
    return NULL;
  return gc_object_(scan, bytes * 8 + GC_BYTES_, bytes);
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
  gc_ref *fields = gc_allocate_reserved_(GC_EPHEMERON_, 24);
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
      old - start < size)
    return;
  if (area->remembered_next == area->remembered_limit)
    gc_remember_(field);
  else
    *area->remembered_next++ = field;
}

#endif
