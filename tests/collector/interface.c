/* Every function of <mclosure/gc.h>, used rightly. */

#include "pair.h"
#include <assert.h>
#include <pthread.h>
#include <string.h>

static long sum(list numbers) {
  return numbers ? numbers->value + sum(numbers->rest) : 0;
}

static void arrays(size_t length) {
  gc_ref array = NULL, text = NULL;
  void scan mclosure (gc_mover move) {
    array = move(array);
    text = move(text);
  }

  array = gc_allocate_array(scan, length);
  text = gc_allocate_bytes(scan, 6);
  strcpy(text, "hello");
  for (size_t i = 0; i < length; i += length / 10) {
    assert(((list *)array)[i] == NULL);
    list element = cons(scan, 7, NULL);
    GC_WRITE(((list *)array)[i], element);
  }
  assert(gc_collect(scan));
  long total = 0;
  for (size_t i = 0; i < length; i++)
    total += sum(((list *)array)[i]);
  assert(total == 70 && strcmp(text, "hello") == 0);
  assert(gc_length(array) == length && gc_length(text) == 6);
  assert(gc_length(gc_allocate_array(scan, 0)) == 0);
}

static void count(void *counter) { ++*(int *)counter; }

static void weakness(void) {
  list key = NULL;
  gc_ephemeron entry = NULL;
  void scan mclosure (gc_mover move) {
    key = move(key);
    entry = move(entry);
  }

  int deaths = 0;
  key = cons(scan, 1, NULL);
  list value = cons(scan, 2, key);
  entry = gc_make_ephemeron(scan, key, value);
  gc_on_death(key, count, &deaths);
  uint64_t hash = gc_hash(key);
  gc_collect(scan);
  assert(entry->key == key && sum(entry->value) == 3);
  assert(gc_hash(key) == hash && deaths == 0);
  key = NULL;
  gc_collect(scan);
  assert(!entry->key && !entry->value && deaths == 1);
}

/* The barrier remembers the variable, whose place is something else's by the next collection. */
static void write_to_variable(void) {
  union {
    list variable;
    uintptr_t number;
  } place = {NULL};
  list pair = cons(gc_no_roots, 1, NULL);
  GC_WRITE(place.variable, pair);
  uintptr_t number = place.number = (uintptr_t)pair;
  for (int64_t before = gc_stat("collections"); gc_stat("collections") < before + 2;)
    gc_allocate_bytes(gc_no_roots, 1000);
  assert(place.number == number);
}

static void *own_heap(void *total) {
  assert(gc_stat("collections") == 0);
  list numbers = NULL;
  void scan mclosure (gc_mover move) { numbers = move(numbers); }
  for (int i = 1; i <= 100; i++)
    numbers = cons(scan, i, numbers);
  gc_collect(scan);
  *(long *)total = sum(numbers);
  return NULL;
}

static void threads(void) {
  pthread_t threads[2];
  long totals[2];
  for (int i = 0; i < 2; i++)
    pthread_create(&threads[i], NULL, own_heap, &totals[i]);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
  assert(totals[0] == 5050 && totals[1] == 5050);
}

static void failure(void) {
  list kept = cons(gc_no_roots, 4, NULL);
  assert(strstr(gc_configure("--heap-limit=lots"), "not `lots`") && kept->value == 4);
  assert(!gc_configure("--gc-fail-at=1") && !gc_make_ephemeron(gc_no_roots, NULL, NULL));
  assert(!gc_configure("--gc-fail-at=3"));
  for (int i = 1; i <= 5; i++)
    assert((gc_allocate_bytes(gc_no_roots, i % 2 * 100000) == NULL) == (i == 3));

  assert(!gc_configure("--heap-limit=2M"));
  assert(!gc_allocate_bytes(gc_no_roots, 3 << 20));
  assert(!gc_allocate_array(gc_no_roots, SIZE_MAX));
  assert(!gc_allocate_array(gc_no_roots, SIZE_MAX / 16));
  gc_ref chain = NULL;
  void scan mclosure (gc_mover move) { chain = move(chain); }
  int links = 0;
  for (gc_ref link; (link = gc_allocate_array(scan, 2000)); links++) {
    *(gc_ref *)link = chain;
    chain = link;
  }
  assert(links > 20 && links < 200);
  chain = NULL;
  assert(gc_collect(scan) && gc_stat("bytes in use") == 0);
  assert(gc_stat("no such figure") == -1);
}

int main(void) {
  arrays(10);
  arrays(20000);
  weakness();
  write_to_variable();
  threads();
  failure();
  puts("ok");
  return 0;
}
