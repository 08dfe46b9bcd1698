//! What is worked out before a run: where each value and variable lies, and which resource each global is.
//!
//! No function is recursive, so each has one place for its values and variables in an invocation.

use polyshade_base::{Arena, Diagnostic, Handle, HashMap, Span};
use polyshade_ir::{
    Constant, ConstantKind, EntryPoint, FunctionId, GlobalId, Layout, LayoutKind, Length, Module, Op, Outline, Reach,
    Space, Stage, Type, TypeKind, Value,
};

use crate::machine::Lane;
use crate::pointers::{Address, Area};
use crate::{Resources, Settings, Slot};

/// The bytes that the invocations of one workgroup may need together.
const MEMORY: u64 = 1 << 30;

/// The most invocations in a workgroup.
const INVOCATIONS: u64 = 1 << 14;

/// The lanes and the bytes that a value of some type takes when nothing lays it out.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub lanes: usize,
    pub bytes: usize,
}

pub struct Function<'m> {
    pub outline: Outline<'m>,
    /// The first register of each instruction.
    pub registers: Vec<u32>,
    /// The offset in private memory of each variable.
    pub variables: HashMap<usize, usize>,
}

pub struct Plan<'m> {
    pub module: &'m Module,
    pub entry: FunctionId,
    pub settings: Settings,
    pub workgroup_size: [u32; 3],
    pub functions: Arena<FunctionId, Option<Function<'m>>>,
    pub used_globals: Vec<GlobalId>,
    /// The lanes of the constants and of the pointers to globals, and where those of each start.
    pub fixed: Vec<Lane>,
    pub fixed_at: HashMap<Value, usize>,
    pub register_count: usize,
    pub private_bytes: usize,
    pub workgroup_bytes: usize,
    sizes: Vec<Option<Size>>,
    /// For each struct, the sizes of the members before each member.
    offsets: HashMap<Type, Vec<Size>>,
}

impl<'m> Plan<'m> {
    pub fn new(
        module: &'m Module,
        entry: &EntryPoint,
        settings: &Settings,
        resources: &Resources,
    ) -> Result<Self, Diagnostic> {
        let error = |message: &str| Diagnostic::error(module.functions[entry.function].span, message);
        let size = entry
            .workgroup_size
            .filter(|_| entry.stage == Stage::Compute)
            .ok_or_else(|| error("only compute shaders can be run"))?;
        let workgroup_size = size.map(|extent| module.integer(extent).unwrap_or(0) as u32);
        let invocations = workgroup_size.iter().fold(1, |count: u64, &extent| count.saturating_mul(extent.into()));
        if !(1..=INVOCATIONS).contains(&invocations) {
            return Err(error(&format!("a workgroup must have from 1 to {INVOCATIONS} invocations to be run")));
        }
        let subgroup_size = entry
            .subgroup_size
            .and_then(|size| module.integer(size))
            .map_or(settings.subgroup_size, |size| size as u32);
        if !subgroup_size.is_power_of_two() || !(4..=128).contains(&subgroup_size) {
            return Err(error("the size of a subgroup must be a power of two from 4 to 128"));
        }
        let reach = Reach::of(module, [entry.function]);
        let mut plan = Self {
            module,
            entry: entry.function,
            settings: Settings { subgroup_size, ..*settings },
            workgroup_size,
            functions: module.functions.handles().map(|_| None).collect::<Vec<_>>().into(),
            used_globals: reach.globals.clone(),
            fixed: Vec::new(),
            fixed_at: HashMap::default(),
            register_count: 0,
            private_bytes: 0,
            workgroup_bytes: 0,
            sizes: vec![None; module.types.count()],
            offsets: HashMap::default(),
        };
        reach.globals.iter().try_for_each(|&global| plan.place_global(global, resources))?;
        reach.functions.iter().try_for_each(|&function| plan.place_function(function))?;
        let each =
            plan.register_count.saturating_mul(size_of::<Lane>()).saturating_add(plan.private_bytes.saturating_mul(2));
        if (each as u64).saturating_mul(invocations).saturating_add((plan.workgroup_bytes as u64).saturating_mul(2))
            > MEMORY
        {
            return Err(too_large(module.functions[entry.function].span));
        }
        Ok(plan)
    }

    #[inline]
    pub fn function(&self, id: FunctionId) -> &Function<'m> {
        self.functions[id].as_ref().expect("the entry point reaches the function")
    }

    /// The size of a type that the shader uses.
    #[inline]
    pub fn size(&self, ty: Type) -> Size {
        match ty.scalar() {
            Some(scalar) => Size { lanes: ty.lanes(), bytes: ty.lanes() * scalar.bytes() as usize },
            None => self.sizes[ty.index()].unwrap_or_default(),
        }
    }

    /// The type of the part of `ty` at `index`, and the size of the parts before it.
    pub fn part(&self, ty: Type, index: usize) -> (Type, Size) {
        let part = self.module.types.part(ty, index).expect("the type has that part");
        let Size { lanes, bytes } = self.size(part);
        (
            part,
            self.offsets.get(&ty).map_or(Size { lanes: lanes * index, bytes: bytes * index }, |offsets| offsets[index]),
        )
    }

    /// The offset in bytes and the layout of the part at `index`. A column of a row-major matrix is told by `stride`.
    pub fn place(&self, ty: Type, shape: Shape, index: usize) -> (usize, Shape) {
        let natural = || self.part(ty, index).1.bytes;
        match (shape, self.module.layouts.kind(shape.layout)) {
            (Shape { stride: Some(stride), .. }, _) | (_, &LayoutKind::Column { stride }) => {
                (stride as usize * index, Shape::NATURAL)
            }
            (_, &LayoutKind::Array { stride, element }) => (stride as usize * index, element.into()),
            (_, LayoutKind::Struct { members, .. }) => (members[index].offset as usize, members[index].layout.into()),
            (_, &LayoutKind::Matrix { stride, row_major: false }) => (stride as usize * index, Shape::NATURAL),
            (_, &LayoutKind::Matrix { stride, row_major: true }) => {
                (self.size(ty.component()).bytes * index, Shape { stride: Some(stride), ..Shape::NATURAL })
            }
            (_, LayoutKind::None) => (natural(), Shape::NATURAL),
        }
    }

    fn measure(&mut self, ty: Type) -> Size {
        if ty.is_numeric() || self.sizes[ty.index()].is_some() {
            return self.size(ty);
        }
        let opaque = |lanes: usize| Size { lanes, bytes: 8 * lanes };
        let count = |length| if let Length::Fixed(count) = length { count as usize } else { 1 };
        let size = match self.module.types.kind(ty) {
            TypeKind::Void => opaque(0),
            TypeKind::Atomic(scalar) => self.size(Type::of(scalar)),
            TypeKind::Bytes(length) => Size { lanes: 0, bytes: count(length) },
            TypeKind::Array(element, length) | TypeKind::BufferArray(element, length) => {
                let Size { lanes, bytes } = self.measure(element);
                Size { lanes: lanes.saturating_mul(count(length)), bytes: bytes.saturating_mul(count(length)) }
            }
            TypeKind::Struct(_) => {
                let (mut total, mut offsets) = (Size::default(), Vec::new());
                for member in self.module.types.members(ty) {
                    offsets.push(total);
                    let Size { lanes, bytes } = self.measure(member.ty);
                    total = Size { lanes: total.lanes.saturating_add(lanes), bytes: total.bytes.saturating_add(bytes) };
                }
                self.offsets.insert(ty, offsets);
                total
            }
            TypeKind::Pointer(pointer) if pointer.space != Space::Physical => {
                self.measure(pointer.pointee);
                opaque(Address::LANES)
            }
            _ => opaque(1),
        };
        self.sizes[ty.index()] = Some(size);
        size
    }

    fn place_global(&mut self, id: GlobalId, resources: &Resources) -> Result<(), Diagnostic> {
        let (global, pointer) = (&self.module.globals[id], self.module.pointer_of(id));
        let bytes = self.measure(pointer.pointee).bytes;
        let reserve = |used: &mut usize| (std::mem::replace(used, used.saturating_add(bytes)), *used);
        let (area, (offset, end)) = match pointer.space {
            Space::Workgroup => (Area::Workgroup, reserve(&mut self.workgroup_bytes)),
            Space::Uniform | Space::Storage | Space::Handle | Space::Immediate => {
                let slot = global.binding.map_or(Slot::Immediate, |binding| Slot::Bound(binding, 0));
                let found = resources.iter().enumerate().find(|(_, (known, _))| **known == slot);
                (
                    found.map_or(Area::Unbound(id), |(index, _)| Area::Resource(index)),
                    (0, found.map_or(0, |(_, (_, it))| it.bytes.len())),
                )
            }
            _ => (Area::Private, reserve(&mut self.private_bytes)),
        };
        self.fixed_at.insert(id.into(), self.fixed.len());
        self.fixed.extend(Address { area, offset, end }.to_lanes());
        self.place_constant(global.initializer, global.span)
    }

    fn place_function(&mut self, id: FunctionId) -> Result<(), Diagnostic> {
        let code = &self.module.functions[id].code;
        let (mut registers, mut variables) = (Vec::with_capacity(code.len()), HashMap::default());
        for (index, instruction) in code.instructions().iter().enumerate() {
            registers.push(self.register_count as u32);
            // A loop counts its laps in a register.
            let lanes = self.measure(instruction.ty).lanes.max(usize::from(instruction.op == Op::Loop));
            self.register_count = self.register_count.saturating_add(lanes);
            if let (Op::Variable, Some(pointer)) = (instruction.op, self.module.types.as_pointer(instruction.ty)) {
                variables.insert(index, self.private_bytes);
                self.private_bytes = self.private_bytes.saturating_add(self.size(pointer.pointee).bytes);
            }
            code.operands(instruction)
                .iter()
                .try_for_each(|&operand| self.place_constant(operand, code.span(index)))?;
        }
        self.functions[id] = Some(Function { outline: Outline::of(code), registers, variables });
        Ok(())
    }

    fn place_constant(&mut self, value: Value, span: Span) -> Result<(), Diagnostic> {
        if value.is_deferred() {
            return Err(Diagnostic::error(span, "this needs a value that is not known yet"));
        }
        let Some(constant) = value.as_constant().filter(|_| !self.fixed_at.contains_key(&value)) else { return Ok(()) };
        let lanes = self.measure(self.module.constants.ty(constant)).lanes;
        if self.fixed.len().saturating_add(lanes).saturating_mul(size_of::<Lane>()) as u64 > MEMORY {
            return Err(too_large(span));
        }
        self.fixed_at.insert(value, self.fixed.len());
        self.flatten(constant);
        Ok(())
    }

    fn flatten(&mut self, constant: Constant) {
        let count = self.size(self.module.constants.ty(constant)).lanes;
        match self.module.constants.kind(constant) {
            ConstantKind::Numeric(lanes) => self.fixed.extend(lanes.iter().map(|&bits| Lane::of(bits))),
            ConstantKind::Aggregate(parts) => parts.iter().for_each(|&part| self.flatten(part)),
            ConstantKind::Zero => self.fixed.extend(std::iter::repeat_n(Lane::of(0), count)),
            ConstantKind::Undefined => self.fixed.extend(std::iter::repeat_n(Lane::UNDEFINED, count)),
        }
    }
}

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("running one workgroup needs more than the limit of {} MiB", MEMORY >> 20))
}

/// A layout, or for a column of a row-major matrix, the distance between its components.
#[derive(Clone, Copy)]
pub struct Shape {
    layout: Layout,
    stride: Option<u32>,
}

impl Shape {
    const NATURAL: Self = Self { layout: Layout::NONE, stride: None };
}

impl From<Layout> for Shape {
    fn from(layout: Layout) -> Self {
        Self { layout, stride: None }
    }
}
