//! {"tags": ["well-defined"], "targets": ["spv", "wgsl", "hlsl", "glsl", "msl"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "size": 20, "data": "i32:7"}],
//!  "expect": [{"binding": 0, "type": "i32", "values": [7, 13, 8, 502, 2]}]}}

@group(0) @binding(0) var<storage, read_write> data: array<i32, 5>;

// The two variables swap on each lap, so their phis must be read before either is written.
fn fibonacci(count: i32) -> vec2i {
  var a = 0; var b = 1; var lap = 0;
  loop {
    let sum = a + b;
    continuing { a = b; b = sum; lap++; break if lap >= count; }
  }
  return vec2(a, b - a);
}

fn find(product: i32) -> i32 {
  for (var i = 1; i < 9; i++) {
    for (var j = 1; j < i; j++) {
      switch i * j - product {
        case 0: { return 100 * i + j; }
        case 1, 2: { break; }
        default: { continue; }
      }
      data[4] += 2;
    }
  }
  return -1;
}

@compute @workgroup_size(1)
fn main() {
  let pair = fibonacci(data[0]);
  data[1] = pair.x;
  data[2] = pair.y;
  data[3] = find(data[0] + 3);
}
