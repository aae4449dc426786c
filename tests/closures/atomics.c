/* <stdatomic.h> on captured variables, in several threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_long total;
static atomic_flag lock = ATOMIC_FLAG_INIT;
static long guarded;

static void repeat(int count, void (*step) mclosure (int)) {
  for (int i = 0; i < count; i++) step(i);
}

static void *work(void *unused) {
  atomic_int mine;
  _Atomic(int *) first = NULL;
  int cells[1000];
  atomic_init(&mine, 0);
  void add mclosure (int i) {
    int *none = NULL;
    atomic_compare_exchange_strong(&first, &none, &cells[i]);
    atomic_fetch_add(&total, i);
    atomic_fetch_sub_explicit(&mine, 1, memory_order_relaxed);
    while (atomic_flag_test_and_set(&lock)) continue;
    guarded++;
    atomic_flag_clear(&lock);
  }
  repeat(1000, add);
  atomic_store(&mine, -atomic_exchange(&mine, 1) + (atomic_load(&first) == cells));
  return (void *)(long)atomic_load(&mine);
}

int main(void) {
  pthread_t threads[3];
  void *result;
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], &result);
  printf("%ld %ld %ld\n", atomic_load(&total), guarded, (long)result);
}
