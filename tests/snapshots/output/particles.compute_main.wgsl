struct Particle {
    position: vec3f,
    life: f32,
    velocity: vec3f,
}

struct Pool {
    alive: atomic<u32>,
    particles: array<Particle>,
}

@group(0) @binding(0) var<uniform> time_step: f32;
@group(0) @binding(1) var<storage, read> forces: array<vec3f>;
@group(0) @binding(2) var<storage, read_write> pool: Pool;
@group(0) @binding(3) var density: texture_storage_2d<r32float, read_write>;
var<workgroup> survivors: atomic<u32>;
var<private> seed: u32 = 1u;

fn jitter(velocity: ptr<function, vec3f>) {
    seed = seed * 1664525u + 1013904223u;
    (*velocity).y += f32(seed >> 24u) / 256.0f;
}

fn advance(index: u32, force: vec3f) -> bool {
    var velocity = pool.particles[index].velocity + force * time_step;
    jitter(&velocity);
    pool.particles[index] = Particle(pool.particles[index].position + velocity * time_step, pool.particles[index].life - time_step, velocity);
    return pool.particles[index].life > 0.0f;
}

@compute @workgroup_size(64, 1, 1)
fn compute_main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    var _0: bool;
    if id.x < arrayLength(&pool.particles) {
        _0 = advance(id.x, forces[id.x]);
    } else {
        _0 = false;
    }
    if _0 {
        atomicAdd(&survivors, 1u);
        let cell = vec2i(pool.particles[id.x].position.xy);
        textureStore(density, cell, textureLoad(density, cell) + 1.0f);
    }
    workgroupBarrier();
    if lane == 0u {
        atomicAdd(&pool.alive, atomicLoad(&survivors));
    }
}
