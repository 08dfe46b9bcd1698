//! {"stage": "compute", "tags": ["well-defined"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,2"}, {"binding": 1, "kind": "storage", "data": "u32:10,20"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 3]}, {"binding": 1, "type": "u32", "values": [10, 20]}]}}

RWStructuredBuffer<uint> first : register(u0);
RWStructuredBuffer<uint> second : register(u1);

[numthreads(1, 1, 1)]
void main() {
    RWStructuredBuffer<uint> both[2] = {first, second};
    uint wanted = first[0];
    // The loop must be unrolled, although how often it runs is known only as a bound.
    for (uint i = 0; i < 2 && i < wanted; i++) {
        both[i][1]++;
    }
}
