//! {"stage": "compute", "tags": ["well-defined"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,2,3"}, {"binding": 1, "kind": "storage", "data": "u32:10,20,30"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [11, 2, 7]}, {"binding": 1, "type": "u32", "values": [10, 24, 30]}]}}

RWStructuredBuffer<uint> first : register(u0);
RWStructuredBuffer<uint> second : register(u1);
static RWStructuredBuffer<uint> current;

struct Cursor {
    RWStructuredBuffer<uint> words;
    uint at;
    void add(uint amount) { words[at++] += amount; }
};

RWStructuredBuffer<uint> pick(uint index) {
    if (index == 0) return first;
    return second;
}

void finish() { current[2] = 7; }

[numthreads(1, 1, 1)]
void main() {
    // Only unrolling tells which buffers each lap means.
    for (uint i = 0; i < 2; i++) {
        Cursor cursor = {pick(i), i};
        cursor.add(pick(1 - i)[i] * (i + 1));
    }
    current = first;
    finish();
}
