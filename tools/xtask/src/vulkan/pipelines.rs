//! Does a job: makes its pipeline, and dispatches or draws.

use std::ffi::CString;

use anyhow::{Result, ensure};
use ash::vk;

use super::descriptors::{MARGIN, level_regions};
use super::device::{Gpu, Session};
use super::{Bindings, Bytes, Job, PICTURE_SIZE, Shape};

const GUARD: u8 = 0xa5;

pub fn run(gpu: &Gpu, job: &Job) -> Result<Vec<Vec<u8>>> {
    let mut session = Session::new(gpu)?;
    let (Job::Dispatch { buffers, .. } | Job::Draw { bindings: Bindings { buffers, .. }, .. }) = job;
    let is_guarded = matches!(job, Job::Dispatch { is_guarded: true, .. });
    let described = buffers.iter().map(|buffer| session.describe_buffer(buffer, if is_guarded { GUARD } else { 0 }));
    let (mut descriptors, mapped): (Vec<_>, Vec<_>) = described.collect::<Result<_>>()?;
    match job {
        Job::Dispatch { module, entry, workgroups, .. } => {
            let layout = session.bind(vk::PipelineBindPoint::COMPUTE, &descriptors, &[])?;
            session.dispatch(layout, module, entry, *workgroups)?;
            session.finish(&mapped)?.iter().map(|bytes| without_margins(bytes, is_guarded)).collect()
        }
        Job::Draw { modules, vertices, bindings } => {
            for resource in &bindings.sampled {
                descriptors.push(session.describe_sampled(resource)?);
            }
            let layout = session.bind(vk::PipelineBindPoint::GRAPHICS, &descriptors, &bindings.push.0)?;
            session.bind_graphics_pipeline(layout, modules)?;
            session.draw(vertices)
        }
    }
}

fn without_margins(bytes: &[u8], is_guarded: bool) -> Result<Vec<u8>> {
    let (before, (contents, after)) = (&bytes[..MARGIN], bytes[MARGIN..].split_at(bytes.len() - 2 * MARGIN));
    ensure!(!is_guarded || before.iter().chain(after).all(|&byte| byte == GUARD), "the shader wrote outside a buffer");
    Ok(contents.to_vec())
}

impl Session<'_> {
    fn shader(&mut self, module: &Bytes) -> Result<vk::ShaderModule> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(&module.0))?;
        let shader =
            unsafe { self.gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)? };
        Ok(self.own(shader, ash::Device::destroy_shader_module))
    }

    fn dispatch(&mut self, layout: vk::PipelineLayout, module: &Bytes, entry: &str, [x, y, z]: [u32; 3]) -> Result<()> {
        let (device, name) = (&self.gpu.device, CString::new(entry)?);
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(self.shader(module)?)
            .name(&name);
        unsafe {
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipeline = device
                .create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                .map_err(|failure| failure.1)?[0];
            device.cmd_bind_pipeline(
                self.commands,
                vk::PipelineBindPoint::COMPUTE,
                self.own(pipeline, ash::Device::destroy_pipeline),
            );
            device.cmd_dispatch(self.commands, x, y, z);
        }
        Ok(())
    }

    fn bind_graphics_pipeline(
        &mut self,
        layout: vk::PipelineLayout,
        [vertex, fragment]: &[(Bytes, String); 2],
    ) -> Result<()> {
        let names = [CString::new(&*vertex.1)?, CString::new(&*fragment.1)?];
        let stage = vk::PipelineShaderStageCreateInfo::default();
        let stages = [
            stage.stage(vk::ShaderStageFlags::VERTEX).module(self.shader(&vertex.0)?).name(&names[0]),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).module(self.shader(&fragment.0)?).name(&names[1]),
        ];
        let attribute = vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32A32_SFLOAT);
        let (bindings, attributes) =
            ([vk::VertexInputBindingDescription::default().stride(32)], [attribute, attribute.location(1).offset(16)]);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let (viewports, scissors) = (
            [vk::Viewport::default().width(PICTURE_SIZE as f32).height(PICTURE_SIZE as f32).max_depth(1.0)],
            [picture()],
        );
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let attachments =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[vk::Format::R8G8B8A8_UNORM]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .layout(layout)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly);
        let info = info
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .color_blend_state(&blend);
        let device = &self.gpu.device;
        unsafe {
            let pipeline = device
                .create_graphics_pipelines(vk::PipelineCache::null(), &[info.push_next(&mut rendering)], None)
                .map_err(|failure| failure.1)?[0];
            device.cmd_bind_pipeline(
                self.commands,
                vk::PipelineBindPoint::GRAPHICS,
                self.own(pipeline, ash::Device::destroy_pipeline),
            );
        }
        Ok(())
    }

    fn draw(mut self, vertices: &Bytes) -> Result<Vec<Vec<u8>>> {
        let (size, usage) = (
            [PICTURE_SIZE, PICTURE_SIZE, 1],
            vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC,
        );
        let ((image, view), general) = (self.image(Shape::Plane, size, 1, false, usage)?, vk::ImageLayout::GENERAL);
        let (source, pixels) =
            (self.buffer(&vertices.0)?, self.buffer(&vec![0; (4 * PICTURE_SIZE * PICTURE_SIZE) as usize])?);
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(general)
            .load_op(vk::AttachmentLoadOp::CLEAR)];
        let (device, commands) = (&self.gpu.device, self.commands);
        unsafe {
            device.cmd_begin_rendering(
                commands,
                &vk::RenderingInfo::default().render_area(picture()).layer_count(1).color_attachments(&attachments),
            );
            device.cmd_bind_vertex_buffers(commands, 0, &[source.buffer], &[0]);
            device.cmd_draw(commands, vertices.0.len() as u32 / 32, 1, 0, 0);
            device.cmd_end_rendering(commands);
            self.barrier(&[]);
            device.cmd_copy_image_to_buffer(
                commands,
                image,
                general,
                pixels.buffer,
                &level_regions(Shape::Plane, size, 1, false),
            );
        }
        self.finish(&[pixels])
    }
}

fn picture() -> vk::Rect2D {
    vk::Extent2D { width: PICTURE_SIZE, height: PICTURE_SIZE }.into()
}
