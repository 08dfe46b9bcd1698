//! Makes buffers, textures and samplers, and binds them.

use anyhow::{Context, Result};
use ash::vk;

use super::device::{Mapped, Session};
use super::{Buffer, BufferKind, Sampled, Shape, Texture};

/// The bytes on either side of each buffer, which catch accesses just outside it.
pub const MARGIN: usize = 4096;

/// A resource, and where it is bound.
pub struct Descriptor {
    set: u32,
    binding: u32,
    ty: vk::DescriptorType,
    buffer: vk::DescriptorBufferInfo,
    texels: vk::BufferView,
    image: vk::DescriptorImageInfo,
}

impl Descriptor {
    fn new(set: u32, binding: u32, ty: vk::DescriptorType) -> Self {
        Self { set, binding, ty, buffer: Default::default(), texels: Default::default(), image: Default::default() }
    }
}

fn format_named(name: &str) -> Option<vk::Format> {
    let mut core_formats = (0..=vk::Format::ASTC_12X12_SRGB_BLOCK.as_raw()).map(vk::Format::from_raw);
    core_formats.find(|format| format!("{format:?}").eq_ignore_ascii_case(name))
}

impl Session<'_> {
    /// `buffer`, between two margins that are filled with `margin`.
    pub fn describe_buffer(&mut self, buffer: &Buffer, margin: u8) -> Result<(Descriptor, Mapped)> {
        let mapped = self.buffer(&[&[margin; MARGIN], &buffer.data.0[..], &[margin; MARGIN]].concat())?;
        let ty = match buffer.kind {
            BufferKind::Storage => vk::DescriptorType::STORAGE_BUFFER,
            BufferKind::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            BufferKind::UniformTexel => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
            BufferKind::StorageTexel => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
        };
        let (mut descriptor, offset, range) =
            (Descriptor::new(buffer.set, buffer.binding, ty), MARGIN as u64, buffer.data.0.len() as u64);
        descriptor.buffer = vk::DescriptorBufferInfo { buffer: mapped.buffer, offset, range };
        if let Some(name) = &buffer.format {
            let format = format_named(name).context("the format is unknown")?;
            let view = vk::BufferViewCreateInfo { buffer: mapped.buffer, format, offset, range, ..Default::default() };
            descriptor.texels =
                self.own(unsafe { self.gpu.device.create_buffer_view(&view, None)? }, ash::Device::destroy_buffer_view);
        }
        Ok((descriptor, mapped))
    }

    pub fn describe_sampled(&mut self, sampled: &Sampled) -> Result<Descriptor> {
        let mut image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        if let Some(compares) = sampled.compares {
            let filter = vk::SamplerCreateInfo::default().min_filter(vk::Filter::LINEAR).mag_filter(vk::Filter::LINEAR);
            let info = filter
                .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
                .max_lod(16.0)
                .compare_enable(compares)
                .compare_op(vk::CompareOp::LESS);
            image.sampler =
                self.own(unsafe { self.gpu.device.create_sampler(&info, None)? }, ash::Device::destroy_sampler);
        }
        if let Some(Texture { shape, size, levels, is_depth, ref texels }) = sampled.texture {
            let (usage, texture) =
                (vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST, self.buffer(&texels.0)?.buffer);
            let ((target, view), regions) =
                (self.image(shape, size, levels, is_depth, usage)?, level_regions(shape, size, levels, is_depth));
            unsafe {
                self.gpu.device.cmd_copy_buffer_to_image(self.commands, texture, target, image.image_layout, &regions)
            };
            self.barrier(&[]);
            image.image_view = view;
        }
        let ty = match (&sampled.texture, sampled.compares) {
            (None, _) => vk::DescriptorType::SAMPLER,
            (_, None) => vk::DescriptorType::SAMPLED_IMAGE,
            _ => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        };
        Ok(Descriptor { image, ..Descriptor::new(sampled.set, sampled.binding, ty) })
    }

    /// An image in the general layout, and a view of all of it.
    pub fn image(
        &mut self,
        shape: Shape,
        size: [u32; 3],
        levels: u32,
        is_depth: bool,
        usage: vk::ImageUsageFlags,
    ) -> Result<(vk::Image, vk::ImageView)> {
        let (image_type, view_type) = match shape {
            Shape::Line => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Shape::Plane => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Shape::Planes => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Shape::Volume => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
            Shape::Cube => (vk::ImageType::TYPE_2D, vk::ImageViewType::CUBE),
            Shape::Cubes => (vk::ImageType::TYPE_2D, vk::ImageViewType::CUBE_ARRAY),
        };
        let vk::BufferImageCopy { image_extent: extent, image_subresource: whole, .. } =
            level_regions(shape, size, 1, is_depth)[0];
        let format = if is_depth { vk::Format::D32_SFLOAT } else { vk::Format::R8G8B8A8_UNORM };
        let flags = if matches!(shape, Shape::Cube | Shape::Cubes) {
            vk::ImageCreateFlags::CUBE_COMPATIBLE
        } else {
            Default::default()
        };
        let info = vk::ImageCreateInfo { flags, image_type, format, extent, usage, ..Default::default() };
        let info = info.mip_levels(levels).array_layers(whole.layer_count).samples(vk::SampleCountFlags::TYPE_1);
        let subresource_range = vk::ImageSubresourceRange::default()
            .aspect_mask(whole.aspect_mask)
            .level_count(levels)
            .layer_count(whole.layer_count);
        let device = &self.gpu.device;
        unsafe {
            let image = self.own(device.create_image(&info, None)?, ash::Device::destroy_image);
            device.bind_image_memory(
                image,
                self.allocate(device.get_image_memory_requirements(image), Default::default())?,
                0,
            )?;
            self.barrier(&[vk::ImageMemoryBarrier {
                image,
                subresource_range,
                new_layout: vk::ImageLayout::GENERAL,
                ..Default::default()
            }]);
            let view = vk::ImageViewCreateInfo { image, view_type, format, subresource_range, ..Default::default() };
            Ok((image, self.own(device.create_image_view(&view, None)?, ash::Device::destroy_image_view)))
        }
    }

    /// Binds `descriptors` and the push constants, and returns the layout that a pipeline needs to use them.
    pub fn bind(
        &mut self,
        point: vk::PipelineBindPoint,
        descriptors: &[Descriptor],
        push: &[u8],
    ) -> Result<vk::PipelineLayout> {
        let (device, mut layouts) = (&self.gpu.device, Vec::new());
        unsafe {
            for set in 0..=descriptors.iter().map(|descriptor| descriptor.set).max().unwrap_or(0) {
                let slot = vk::DescriptorSetLayoutBinding::default()
                    .descriptor_count(1)
                    .stage_flags(vk::ShaderStageFlags::ALL);
                let slots: Vec<_> = descriptors
                    .iter()
                    .filter(|it| it.set == set)
                    .map(|it| slot.binding(it.binding).descriptor_type(it.ty))
                    .collect();
                let layout = device.create_descriptor_set_layout(
                    &vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots),
                    None,
                )?;
                layouts.push(self.own(layout, ash::Device::destroy_descriptor_set_layout));
            }
            let sizes: Vec<_> =
                descriptors.iter().map(|it| vk::DescriptorPoolSize { ty: it.ty, descriptor_count: 1 }).collect();
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes),
                None,
            )?;
            let pool = self.own(pool, ash::Device::destroy_descriptor_pool);
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?;
            for it in descriptors {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[it.set as usize])
                    .dst_binding(it.binding)
                    .descriptor_type(it.ty);
                device.update_descriptor_sets(
                    &[write.buffer_info(&[it.buffer]).texel_buffer_view(&[it.texels]).image_info(&[it.image])],
                    &[],
                );
            }
            let range = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size: 128 }];
            let layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().set_layouts(&layouts).push_constant_ranges(&range),
                None,
            )?;
            if !push.is_empty() {
                device.cmd_push_constants(self.commands, layout, vk::ShaderStageFlags::ALL, 0, push);
            }
            device.cmd_bind_descriptor_sets(self.commands, point, layout, 0, &sets, &[]);
            Ok(self.own(layout, ash::Device::destroy_pipeline_layout))
        }
    }
}

/// Where each level of an image lies in a buffer that packs them, at four bytes a texel.
pub fn level_regions(shape: Shape, size: [u32; 3], levels: u32, is_depth: bool) -> Vec<vk::BufferImageCopy> {
    let aspect_mask = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    let mut end = 0;
    let region = |mip_level: u32| {
        let [width, height, depth] = size.map(|extent| (extent >> mip_level).max(1));
        let (depth, layer_count) = if shape == Shape::Volume { (depth, 1) } else { (1, size[2]) };
        let (image_extent, buffer_offset) = (vk::Extent3D { width, height, depth }, end);
        end += u64::from(4 * width * height * depth * layer_count);
        let image_subresource = vk::ImageSubresourceLayers { aspect_mask, mip_level, base_array_layer: 0, layer_count };
        vk::BufferImageCopy { buffer_offset, image_subresource, image_extent, ..Default::default() }
    };
    (0..levels).map(region).collect()
}
