//! {"stage": "compute", "entry": "main", "options": {"hlsl-version": "2018"}, "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0,0"}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 3, 5, 7, 9]}]}}

// Before HLSL 2021, the variable of a `for` loop belongs to the scope around the loop.
RWStructuredBuffer<uint> results : register(u0);

[numthreads(1, 1, 1)]
void main() {
    uint i = 7;
    for (uint i = 0; i < 3; i++) {}
    results[1] = i;
    for (i = 0; i < 5; i++) {}
    results[2] = i;

    uint j = 7;
    if (results[0])
        for (uint j = 0; j < 2; j++) {}
    results[3] = j;

    switch (results[0]) {
    case 0:
        for (uint k = 0; k < 2; k++) {}
        break;
    case 1:
        for (k = 0; k < 9; k++) {}
        results[4] = k;
        break;
    }
}
