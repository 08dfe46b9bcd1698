#define TINT 0.9, 0.4, 0.1
