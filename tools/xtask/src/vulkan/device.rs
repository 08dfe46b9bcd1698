//! The device, and the objects that one job makes on it.

use anyhow::{Context, Result};
use ash::vk;

pub struct Gpu {
    pub device: ash::Device,
    queue: vk::Queue,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Keeps the library loaded.
    _entry: ash::Entry,
}

impl Gpu {
    /// The first device, with every feature that it has, except that it checks no bounds.
    pub fn open() -> Result<Self> {
        unsafe {
            let entry = ash::Entry::load().context("cannot load Vulkan")?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
            let &physical = instance.enumerate_physical_devices()?.first().context("Vulkan has no device")?;
            let mut first = vk::PhysicalDeviceVulkan11Features::default();
            let (mut second, mut third) =
                (vk::PhysicalDeviceVulkan12Features::default(), vk::PhysicalDeviceVulkan13Features::default());
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut first)
                .push_next(&mut second)
                .push_next(&mut third);
            instance.get_physical_device_features2(physical, &mut features);
            features.features.robust_buffer_access = vk::FALSE;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let device = instance.create_device(
                physical,
                &vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features),
                None,
            )?;
            let (queue, memory) =
                (device.get_device_queue(0, 0), instance.get_physical_device_memory_properties(physical));
            Ok(Self { device, queue, memory, _entry: entry })
        }
    }
}

/// A buffer that the host can see.
#[derive(Clone, Copy)]
pub struct Mapped {
    pub buffer: vk::Buffer,
    start: *const u8,
    size: usize,
}

/// The objects of one job, which are destroyed with it, and its command buffer.
pub struct Session<'g> {
    pub gpu: &'g Gpu,
    pub commands: vk::CommandBuffer,
    destructors: Vec<Box<dyn FnOnce() + 'g>>,
}

impl<'g> Session<'g> {
    pub fn new(gpu: &'g Gpu) -> Result<Self> {
        let mut session = Self { gpu, commands: vk::CommandBuffer::null(), destructors: Vec::new() };
        unsafe {
            let pool = session
                .own(gpu.device.create_command_pool(&Default::default(), None)?, ash::Device::destroy_command_pool);
            let allocation = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            session.commands = gpu.device.allocate_command_buffers(&allocation)?[0];
            gpu.device.begin_command_buffer(session.commands, &Default::default())?;
        }
        Ok(session)
    }

    /// Takes `object`, to `destroy` it with the session.
    pub fn own<T: Copy + 'g>(
        &mut self,
        object: T,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> T {
        let device = &self.gpu.device;
        self.destructors.push(Box::new(move || unsafe { destroy(device, object, None) }));
        object
    }

    pub fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        properties: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let fits = |&(index, kind): &(u32, &vk::MemoryType)| {
            needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(properties)
        };
        let (index, _) =
            (0..).zip(self.gpu.memory.memory_types_as_slice()).find(fits).context("no memory is of the right kind")?;
        let allocation = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(self.own(unsafe { self.gpu.device.allocate_memory(&allocation, None)? }, ash::Device::free_memory))
    }

    /// A buffer for any use, which holds `contents`.
    pub fn buffer(&mut self, contents: &[u8]) -> Result<Mapped> {
        use vk::BufferUsageFlags as Usage;
        let shaders =
            Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER;
        let usage = shaders | Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let (device, size) = (&self.gpu.device, contents.len());
        unsafe {
            let buffer = self.own(
                device.create_buffer(&vk::BufferCreateInfo::default().size(size as u64).usage(usage), None)?,
                ash::Device::destroy_buffer,
            );
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = self.allocate(device.get_buffer_memory_requirements(buffer), visible)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let start = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            start.copy_from_nonoverlapping(contents.as_ptr(), size);
            Ok(Mapped { buffer, start, size })
        }
    }

    /// Orders everything so far before everything later, and moves `images` to the general layout.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE | vk::AccessFlags::HOST_READ;
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(vk::AccessFlags::MEMORY_WRITE).dst_access_mask(access)];
        let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        unsafe {
            self.gpu.device.cmd_pipeline_barrier(
                self.commands,
                all,
                all | host,
                Default::default(),
                &memory,
                &[],
                images,
            )
        }
    }

    /// Runs the commands, and gives what `buffers` then hold.
    pub fn finish(self, buffers: &[Mapped]) -> Result<Vec<Vec<u8>>> {
        self.barrier(&[]);
        let Gpu { device, queue, .. } = self.gpu;
        unsafe {
            device.end_command_buffer(self.commands)?;
            device.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(*queue)?;
            Ok(buffers.iter().map(|mapped| std::slice::from_raw_parts(mapped.start, mapped.size).to_vec()).collect())
        }
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.destructors.drain(..).rev().for_each(|destroy| destroy());
    }
}
