//! What is drawn: the shaders of `tools/xtask/scenes`, and what they read.

use polyshade::Language;

use crate::vulkan::{Bindings, Buffer, BufferKind, Bytes, Sampled, Shape, Texture};

pub struct Scene {
    pub name: &'static str,
    /// The vertex and the fragment shader in each language, GLSL first.
    pub sources: Vec<(Language, [&'static str; 2])>,
    pub bindings: Bindings,
}

macro_rules! shader {
    ($name:literal) => {
        include_str!(concat!("../../scenes/", $name))
    };
}

pub fn all() -> [Scene; 2] {
    // A perspective, a turn of the texture coordinates, and two weights. Each 9 is padding.
    let data = floats(
        "1.5,0.1,0.1,0.3, 0,1.6,0.2,0.1, 0,0,1,0, 0,0,0.5,1.2, 0.5,0.2,9,9, -0.1,0.6,9,9, 0.4,0.5,9,9, 9,9,9,9, 0.9,9,9,9",
    );
    let buffers = vec![Buffer { set: 0, binding: 0, kind: BufferKind::Uniform, format: None, size: 0, data }];
    let samplers = [1, 2].map(|binding| Sampled { set: 0, binding, texture: None, compares: Some(binding == 2) });
    let combined = textures().map(|it| Sampled { compares: it.texture.as_ref().map(|texture| texture.is_depth), ..it });
    let sources = vec![
        (Language::Glsl, [shader!("scene.vert"), shader!("scene.frag")]),
        (Language::Wgsl, [shader!("scene.wgsl"); 2]),
        (Language::Hlsl, [shader!("scene.hlsl"); 2]),
    ];
    let separate =
        Bindings { buffers: buffers.clone(), sampled: textures().chain(samplers).collect(), push: Bytes::default() };
    let habits = Bindings { buffers, sampled: combined.collect(), push: floats("0.4,0.6,0.7,9, 0.2,0.4,0.6,0.8") };
    [
        Scene { name: "scene", sources, bindings: separate },
        Scene {
            name: "habits",
            sources: vec![(Language::Glsl, [shader!("habits.vert"), shader!("habits.frag")])],
            bindings: habits,
        },
    ]
}

/// Two triangles that face opposite ways: a position and a tint for each vertex.
pub fn vertices() -> Bytes {
    floats(
        "-1,-1,0,1, 1,0,0,1,  1,-1,0,1, 0,1,0,1,  -1,1,0,1, 0,0,1,1,  1,-1,0,1, 1,1,0,1,  -1,1,0,1, 0,1,1,1,  1,1,0,1, 1,0,1,1",
    )
}

fn floats(list: &str) -> Bytes {
    Bytes(polyshade::encode_numbers(&format!("f32:{list}")).expect("the list is of numbers"))
}

/// Textures of noise, from binding 3 on. The last three hold depth.
fn textures() -> impl Iterator<Item = Sampled> {
    let shapes = [
        (Shape::Line, [8, 1, 1], 1),
        (Shape::Plane, [16, 8, 1], 4),
        (Shape::Planes, [4, 4, 3], 1),
        (Shape::Volume, [4, 4, 4], 1),
        (Shape::Cube, [4, 4, 6], 1),
        (Shape::Cubes, [4, 4, 12], 1),
        (Shape::Plane, [8, 8, 1], 1),
        (Shape::Planes, [8, 8, 2], 1),
        (Shape::Cube, [4, 4, 6], 1),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    (3..).zip(shapes).map(move |(binding, (shape, size, levels))| {
        let (is_depth, count) = (binding >= 9, 2 * size.iter().product::<u32>());
        let texels =
            (0..count).flat_map(|_| if is_depth { random.f32().to_bits() } else { random.u32(..) }.to_le_bytes());
        let texture = Texture { shape, size, levels, is_depth, texels: Bytes(texels.collect()) };
        Sampled { set: 0, binding, texture: Some(texture), compares: None }
    })
}
