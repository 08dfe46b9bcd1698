// Uses every address space, which the check with clang cannot see.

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
var<private> seed: u32 = 1;

fn jitter(velocity: ptr<function, vec3f>) {
    seed = seed * 1664525 + 1013904223;
    (*velocity).y += f32(seed >> 24) / 256;
}

fn advance(particle: ptr<storage, Particle, read_write>, force: vec3f) -> bool {
    var velocity = particle.velocity + force * time_step;
    jitter(&velocity);
    *particle = Particle(particle.position + velocity * time_step, particle.life - time_step, velocity);
    return particle.life > 0;
}

@compute @workgroup_size(64)
fn compute_main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if id.x < arrayLength(&pool.particles) && advance(&pool.particles[id.x], forces[id.x]) {
        atomicAdd(&survivors, 1);
        let cell = vec2i(pool.particles[id.x].position.xy);
        textureStore(density, cell, textureLoad(density, cell) + 1);
    }
    workgroupBarrier();
    if lane == 0 {
        atomicAdd(&pool.alive, atomicLoad(&survivors));
    }
}
