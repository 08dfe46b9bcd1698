#include <metal_stdlib>
using namespace metal;

struct Particle {
    packed_float3 position;
    float life;
    packed_float3 velocity;
    char _28_unused[4];
};

struct Pool {
    uint alive;
    char _4_unused[12];
    Particle particles[1];
};

template <typename T, size_t N>
struct Array {
    T at[N];
};

struct Particle_1 {
    float3 position;
    float life;
    float3 velocity;
};

void jitter(thread float3& velocity, thread uint& seed) {
    seed = seed * 1664525u + 1013904223u;
    velocity.y += float(seed >> 24u) / 256.0f;
}

bool advance(uint index, float3 force, constant float& time_step, device Pool& pool, thread uint& seed, constant Array<uint, 2>& buffer_sizes) {
    uint _0 = min(index, (buffer_sizes.at[1] - 16u) / 32u - 1u);
    float3 velocity = float3(pool.particles[_0].velocity) + force * time_step;
    jitter(velocity, seed);
    Particle_1 _1 = Particle_1{float3(pool.particles[_0].position) + velocity * time_step, pool.particles[_0].life - time_step, velocity};
    pool.particles[_0].position = _1.position;
    pool.particles[_0].life = _1.life;
    pool.particles[_0].velocity = _1.velocity;
    return pool.particles[_0].life > 0.0f;
}

[[max_total_threads_per_threadgroup(64)]]
kernel void compute_main(
    uint3 id [[thread_position_in_grid]],
    uint lane [[thread_index_in_threadgroup]],
    constant float& time_step [[buffer(0)]],
    const device float3* forces [[buffer(1)]],
    device Pool& pool [[buffer(2)]],
    texture2d<float, access::read_write> density [[texture(3)]],
    constant Array<uint, 2>& buffer_sizes [[buffer(3)]]) {
    threadgroup uint survivors;
    uint seed = 1u;
    if (lane < 1u) {
        atomic_store_explicit((threadgroup atomic_uint*)&survivors, 0u, memory_order_relaxed);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    bool _0;
    if (id.x < (buffer_sizes.at[1] - 16u) / 32u) {
        _0 = advance(id.x, forces[min(id.x, buffer_sizes.at[0] / 16u - 1u)], time_step, pool, seed, buffer_sizes);
    } else {
        _0 = false;
    }
    if (_0) {
        atomic_fetch_add_explicit((threadgroup atomic_uint*)&survivors, 1u, memory_order_relaxed);
        int2 cell = int2(clamp(float3(pool.particles[min(id.x, (buffer_sizes.at[1] - 16u) / 32u - 1u)].position).xy, float2(-2147483600.0f), float2(2147483500.0f)));
        density.write(density.read(min(uint2(cell), uint2(density.get_width(), density.get_height()) - 1u)) + 1.0f, min(uint2(cell), uint2(density.get_width(), density.get_height()) - 1u));
        density.fence();
    }
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (lane == 0u) {
        atomic_fetch_add_explicit((device atomic_uint*)&pool.alive, atomic_load_explicit((threadgroup atomic_uint*)&survivors, memory_order_relaxed), memory_order_relaxed);
    }
}
