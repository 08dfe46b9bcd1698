//! Draws a triangle with wgpu from an HLSL shader, and saves it: `cargo run -p wgpu-example triangle.png`.

use std::error::Error;

use polyshade::{Options, Source, Stage, Target};

const SIZE: u32 = 256;
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn shader(device: &wgpu::Device, stage: Stage, entry: &str) -> Result<wgpu::ShaderModule, polyshade::Report> {
    let mut options = Options::default();
    options.stage = Some(stage);
    options.entry = Some(entry.to_owned());
    let output =
        polyshade::compile(Source::new("triangle.hlsl", include_str!("triangle.hlsl")), Target::Wgsl, &options)?;
    let source = wgpu::ShaderSource::Wgsl(output.text().unwrap_or_default().into());
    Ok(device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(entry), source }))
}

fn pipeline(device: &wgpu::Device) -> Result<wgpu::RenderPipeline, polyshade::Report> {
    let (vertex, pixel) = (shader(device, Stage::Vertex, "Vertex")?, shader(device, Stage::Fragment, "Pixel")?);
    Ok(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module: &pixel,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    }))
}

fn draw(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    pipeline: &wgpu::RenderPipeline,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let size = wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 };
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * SIZE * SIZE).into(),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let (view, mut encoder) =
        (texture.create_view(&Default::default()), device.create_command_encoder(&Default::default()));
    let target = wgpu::RenderPassColorAttachment {
        view: &view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() });
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE), ..Default::default() };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        size,
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("name the PNG file to write")?;
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let pixels = draw(&device, &queue, &pipeline(&device)?)?;

    let red_at = |row: u32| pixels[4 * (row * SIZE + SIZE / 2) as usize];
    assert!(red_at(40) > 200 && red_at(220) < 50, "the red corner must be at the top");

    let mut encoder = png::Encoder::new(std::fs::File::create(path)?, SIZE, SIZE);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(&pixels)?)
}
