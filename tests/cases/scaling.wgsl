//! {"tags": ["well-defined"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "size": 16, "data": "i32:-126,-300,128,-2147483648"}],
//!  "expect": [{"binding": 0, "type": "i32", "values": [1073741824, 0, 1082130432, 0]}]}}

@group(0) @binding(0) var<storage, read_write> data: vec4i;

// The power of two is out of range where the result is not.
@compute @workgroup_size(1)
fn main() {
  data = bitcast<vec4i>(ldexp(vec4f(0x1p127, 0x1p127, 0x1p-126, 1), data));
}
