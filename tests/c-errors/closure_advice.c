// The advice names the keyword that is at fault.
void (**plain)(int);
void (*light) lightweight (int);
void (*pair) mclosure (int);

void assign(void) {
  plain = &light; // error: write 'lightweight' before the parameter list
  plain = &pair; // error: write 'mclosure' before the parameter list
}
