#version 310 es
precision highp float;
precision highp int;

layout(local_size_x = 64, local_size_y = 1, local_size_z = 1) in;

struct Particle {
    vec3 position;
    float life;
    vec3 velocity;
};

layout(std140, binding = 0) uniform time_step_block { float time_step; };
layout(std430, binding = 1) readonly buffer forces_block { vec3 forces[]; };
layout(std430, binding = 2) coherent buffer pool_block {
    uint alive;
    Particle particles[];
} pool;
layout(r32f, binding = 3) coherent uniform highp image2D density;
shared uint survivors;
uint seed = 1u;

void jitter(inout vec3 velocity) {
    seed = seed * 1664525u + 1013904223u;
    velocity.y += float(seed >> 24u) / 256.0;
}

bool advance(uint index, vec3 force) {
    uint _0 = min(index, uint(pool.particles.length()) - 1u);
    vec3 velocity = pool.particles[_0].velocity + force * time_step;
    jitter(velocity);
    Particle _1 = Particle(pool.particles[_0].position + velocity * time_step, pool.particles[_0].life - time_step, velocity);
    pool.particles[_0].position = _1.position;
    pool.particles[_0].life = _1.life;
    pool.particles[_0].velocity = _1.velocity;
    return pool.particles[_0].life > 0.0;
}

void main() {
    if (gl_LocalInvocationIndex < 1u) {
        atomicExchange(survivors, 0u);
    }
    barrier();
    bool _0;
    if (gl_GlobalInvocationID.x < uint(pool.particles.length())) {
        _0 = advance(gl_GlobalInvocationID.x, forces[min(gl_GlobalInvocationID.x, uint(forces.length()) - 1u)]);
    } else {
        _0 = false;
    }
    if (_0) {
        atomicAdd(survivors, 1u);
        ivec2 cell = ivec2(clamp(pool.particles[min(gl_GlobalInvocationID.x, uint(pool.particles.length()) - 1u)].position.xy, vec2(-2147483600.0), vec2(2147483500.0)));
        imageStore(density, ivec2(min(uvec2(cell), uvec2(imageSize(density)) - 1u)), imageLoad(density, ivec2(min(uvec2(cell), uvec2(imageSize(density)) - 1u))) + 1.0);
    }
    barrier();
    if (gl_LocalInvocationIndex == 0u) {
        atomicAdd(pool.alive, atomicAdd(survivors, 0u));
    }
}
