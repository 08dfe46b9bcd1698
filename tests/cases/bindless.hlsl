//! {"stage": "compute", "entry": "main", "env": "vulkan1.2", "targets": ["spv", "hlsl", "glsl"], "run": {"dispatch": [1, 1, 1],
//!  "buffers": [{"binding": 0, "kind": "storage", "data": "u32:1,0,0,0"}, {"binding": 1, "kind": "storage", "size": 64},
//!              {"binding": 2, "kind": "storage", "data": "u32:10,20,30,40"}, {"binding": 3, "kind": "storage", "size": 4}],
//!  "expect": [{"binding": 0, "type": "u32", "values": [1, 0, 1]}]}}

// Holds a one that cannot be folded, the line of the last check that failed, and whether the end was reached.
[[vk::binding(0)]] RWStructuredBuffer<int> state;
#define ONE state[0]
#define CHECK(...) if (!all(__VA_ARGS__)) state[1] = __LINE__

[[vk::binding(1)]] RWByteAddressBuffer heaps[1];
[[vk::binding(2), vk::counter_binding(3)]] RWStructuredBuffer<uint> table;

enum Flags { OPAQUE = 1 << 0, TWO_SIDED = 1 << 1, ALL = OPAQUE | TWO_SIDED };
enum class Blend : uint { Replace, Add, Multiply };
static const uint LAYER_BITS = 5;

struct Material {
    uint flags : 2;
    Blend blend : 3;
    int bias : 6;
    uint layer : LAYER_BITS;
    uint texture : 20;
    float2 scale;
    bool is_two_sided() { return flags & TWO_SIDED; }
    void set_layer(uint value) { layer = value; }
};

struct Handle {
    uint index;
    bool is_valid() { return index != ~0u; }
    RWByteAddressBuffer get() { return heaps[NonUniformResourceIndex(index)]; }
    template <typename T> T load(uint element) { return get().Load<T>(element * sizeof(T)); }
    template <typename T> void store(uint element, T value) { get().Store<T>(element * sizeof(T), value); }
};

struct View {
    RWStructuredBuffer<uint> words;
    uint first;
    static View over(RWStructuredBuffer<uint> words, uint first) { View view = { words, first }; return view; }
    uint operator[](uint index) { return words[first + index]; }
    uint claim() { return words.IncrementCounter(); }
};

static const Handle scratch = { ONE - 1 };
static RWByteAddressBuffer raw = scratch.get();
static View whole = View::over(table, 0);

groupshared uint shared_total;
void add_shared(uint amount) { InterlockedAdd(shared_total, amount); }

void pick(out RWStructuredBuffer<uint> chosen) { chosen = table; }
uint count_calls() { static uint calls = 10; return ++calls; }
uint first_seen(uint value) { static uint first = value; return first; }

[numthreads(1, 1, 1)] void main() {
    Material material = (Material)0;
    material.flags = ALL;
    material.blend = Blend::Multiply;
    material.bias = -7 * ONE;
    material.set_layer(33 * ONE);
    material.texture = 0xabcde;
    material.scale = float2(0.5, 2);
    CHECK(sizeof(Material) == 16);
    CHECK(material.is_two_sided() && material.blend == Blend::Multiply && material.bias == -7 && material.layer == 1);

    Handle handle = { ONE - 1 };
    handle.store(1, material);
    CHECK(handle.is_valid() && raw.Load(16) == (3 | 2 << 2 | (64 - 7) << 5 | 1 << 11) && raw.Load(20) == 0xabcde);
    Material loaded = handle.load<Material>(1);
    CHECK(loaded.bias == -7 && loaded.texture == 0xabcde && loaded.scale.y == 2);

    raw.Store<float2x2>(32, float2x2(1, 2, 3, 4));
    CHECK(asfloat(raw.Load4(32)) == float4(1, 3, 2, 4));

    View view = View::over(table, ONE);
    CHECK(view[1] == 30 && whole[3] == 40);
    CHECK(view.claim() == 0 && whole.claim() == 1 && table.DecrementCounter() == 1);
    RWStructuredBuffer<uint> chosen;
    pick(chosen);
    CHECK(chosen[0] == 10);

    shared_total = 1;
    add_shared(4);
    CHECK(shared_total == 5);
    CHECK(count_calls() == 11 && count_calls() == 12);
    CHECK(first_seen(7 * ONE) == 7 && first_seen(8) == 7);
    state[2] = 1;
}
