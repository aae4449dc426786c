#include <mclosure/gc.h>

struct node {
  gc_ref child[2];
  int count;
  char name[488];
  gc_ref late;
};
struct wide {
  long double number;
};

const gc_layout right = GC_LAYOUT(struct node, GC_FIELD(struct node, child[0]) | GC_FIELD(struct node, child[1]));
const gc_layout array = GC_LAYOUT(struct node, GC_FIELD(struct node, child)); // error: one aligned pointer
const gc_layout narrow = GC_LAYOUT(struct node, GC_FIELD(struct node, count)); // error: one aligned pointer
const gc_layout far = GC_LAYOUT(struct node, GC_FIELD(struct node, late)); // error: first 64 words
const gc_layout aligned = GC_LAYOUT(struct wide, 0); // error: aligned to only 8 bytes
