//! {"tags": ["well-defined"], "targets": ["spv", "wgsl", "hlsl", "glsl", "msl"], "run": {"dispatch": [2, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,2,3,4,10,20,30,40"},
//!              {"binding": 1, "kind": "storage", "size": 12}],
//!  "expect": [{"binding": 1, "type": "u32", "values": [110, 10, 100]}]}}

struct Sums { total: atomic<u32>, of_group: array<u32> }
@group(0) @binding(0) var<storage> terms: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: Sums;
var<workgroup> partial: array<u32, 4>;

@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) own: u32) {
  partial[own] = terms[id.x];
  for (var step = 2u; step > 0; step /= 2) {
    workgroupBarrier();
    if own < step { partial[own] += partial[own + step]; }
  }
  if own == 0 {
    sums.of_group[id.x / 4] = partial[0];
    atomicAdd(&sums.total, partial[0]);
  }
}
