//! Gives inputs and outputs their locations and resources their bindings, and checks those that the source gives.

use polyshade_base::{HashMap, HashSet, Span};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Attributes, Binding, Decoration, ExecutionMode, Qualifiers, Space, Type, TypeKind};

use crate::extensions::Features;
use crate::lower::Lowerer;
use crate::lower::declaration::Varying;

/// More than any device has, and few enough to mark one by one.
const LOCATIONS: u32 = 4096;

/// What the variables in one location must agree on: being floats, their width, and their interpolation.
type Sharing = (Option<(bool, u32)>, Qualifiers);

/// For each direction, blend source and location, the components in use and the variable that has them.
type Taken = HashMap<(bool, u32, u32), (u8, Sharing, Span)>;

impl Lowerer<'_> {
    pub(super) fn finish_interface(&mut self) -> Outcome<()> {
        let (mut taken, mut missing) = (Taken::default(), Vec::new());
        for varying in self.globals.varyings.clone() {
            let is_located = self.take_stated_locations(varying, &mut taken);
            missing.extend((self.report(is_located) == Some(false)).then_some(varying));
        }
        let mut next = [0; 2];
        for varying in missing {
            let (global, ty) = (&self.builder.module.globals[varying.global], self.located_type(varying));
            if !self.options.auto_locate {
                let failure = Failure::new(global.span, "in Vulkan, an input or output needs `layout(location = …)`");
                failure.help("`--auto-map` assigns one").report(self.diagnostics);
                continue;
            }
            let (is_input, count) =
                (self.builder.module.pointer_of(varying.global).space == Space::Input, self.location_count(ty));
            let first = &mut next[usize::from(is_input)];
            while let Some(used) =
                (*first..*first + count).find(|&location| taken.contains_key(&(is_input, 0, location)))
            {
                *first = used + 1;
            }
            if *first + count > LOCATIONS {
                bail!(global.span, "the inputs or outputs need more than {LOCATIONS} locations");
            }
            self.builder.module.globals[varying.global].attributes.location = Some(*first);
            *first += count;
        }
        self.check_attachments(&taken)?;
        self.finish_captures()?;
        self.assign_bindings();
        Ok(())
    }

    fn located_type(&self, varying: Varying) -> Type {
        let ty = self.builder.module.pointer_of(varying.global).pointee;
        self.builder.module.types.part(ty, 0).filter(|_| varying.is_arrayed).unwrap_or(ty)
    }

    fn location_count(&self, ty: Type) -> u32 {
        let count = match self.builder.kind(ty) {
            TypeKind::Array(element, length) => {
                self.default_length(length).unwrap_or(1).saturating_mul(self.location_count(element))
            }
            TypeKind::Struct(_) => {
                self.builder.module.types.members(ty).iter().map(|member| self.location_count(member.ty)).sum()
            }
            _ => ty.scalar().map_or(1, |scalar| ty.columns() * (scalar.bytes() * ty.rows()).div_ceil(16)),
        };
        count.min(LOCATIONS + 1)
    }

    /// Marks the locations of `varying`, and says whether it needs no more.
    fn take_stated_locations(&mut self, varying: Varying, taken: &mut Taken) -> Outcome<bool> {
        let (module, ty) = (&*self.builder.module, self.located_type(varying));
        let (global, is_input) =
            (&module.globals[varying.global], module.pointer_of(varying.global).space == Space::Input);
        let is_built_in = global.attributes.built_in.is_some()
            || global.attributes.decorations.iter().any(|given| given.0 == Decoration::BuiltIn);
        let block = module.types.innermost(ty);
        let stated = |position: usize| {
            module.types.members(block)[position].attributes.as_deref().and_then(|given| given.location)
        };
        let count = module.types.members(block).len();
        if is_built_in || (0..count).all(|position| stated(position).is_none()) {
            let marked = global
                .attributes
                .location
                .map(|first| self.mark(taken, is_input, first, &global.attributes, ty, global.span));
            return Ok(marked.transpose()?.is_some() || is_built_in);
        }
        // Where some members state a location, Vulkan wants one on each, and none on the block.
        let (mut next, mut locations, span) = (global.attributes.location, Vec::new(), global.span);
        for (position, member) in module.types.members(block).iter().enumerate() {
            let Some(first) = stated(position).or(next).filter(|_| block == ty) else {
                bail!(span, "the block needs a location, or each of its members does, and then it cannot be an array");
            };
            self.mark(
                taken,
                is_input,
                first,
                member.attributes.as_deref().unwrap_or(&Attributes::default()),
                member.ty,
                span,
            )?;
            locations.push(first);
            next = Some(first + self.location_count(member.ty));
        }
        let module = &mut *self.builder.module;
        module.globals[varying.global].attributes.location = None;
        if let TypeKind::Struct(id) = module.types.kind(block) {
            for (member, location) in module.types.structs[id].members.iter_mut().zip(locations) {
                member.attributes.get_or_insert_default().location = Some(location);
            }
        }
        Ok(true)
    }

    fn mark(
        &self,
        taken: &mut Taken,
        is_input: bool,
        first: u32,
        attributes: &Attributes,
        ty: Type,
        span: Span,
    ) -> Outcome<()> {
        let (element, count) = (self.builder.module.types.innermost(ty), self.location_count(ty));
        let width =
            element.scalar().filter(|_| !element.is_matrix()).map(|scalar| element.rows() * scalar.bytes().div_ceil(4));
        let components = match (attributes.component, width) {
            (None | Some(0), Some(5..)) | (None, None) => 0b1111,
            (component, Some(width)) if component.unwrap_or(0) + width <= 4 => {
                ((1 << width) - 1) << component.unwrap_or(0)
            }
            _ => bail!(span, "this type does not fit after that `component`"),
        };
        if first + count > LOCATIONS {
            bail!(span, "the inputs or outputs need more than {LOCATIONS} locations");
        }
        let interpolation = Qualifiers::FLAT | Qualifiers::LINEAR | Qualifiers::CENTROID | Qualifiers::SAMPLE;
        let sharing =
            (element.scalar().map(|scalar| (scalar.is_float(), scalar.bits())), attributes.qualifiers & interpolation);
        for location in first..first + count {
            let (used, kind, other) =
                taken.entry((is_input, attributes.blend_source.unwrap_or(0), location)).or_insert((0, sharing, span));
            if *used & components != 0 || *kind != sharing {
                return Err(
                    Failure::new(span, format!("the location {location} is already in use")).note(*other, "by this")
                );
            }
            *used |= components;
        }
        Ok(())
    }

    /// Checks that each tile image has locations of its own, where any output is of the same kind.
    fn check_attachments(&self, taken: &Taken) -> Outcome<()> {
        let (module, mut read) = (&*self.builder.module, HashSet::default());
        for (id, global) in module.globals.entries().filter(|_| self.profile.has(Features::TILE_IMAGE)) {
            let ty = module.pointer_of(id).pointee;
            let Some(scalar) = self.attachment_scalar(module.types.innermost(ty)) else { continue };
            let Some(first) = global.attributes.location else { bail!(global.span, "a tile image needs a `location`") };
            for location in first..first + self.location_count(ty) {
                let written = taken.get(&(false, 0, location)).and_then(|&(_, (kind, _), _)| kind);
                if !read.insert(location) || written.is_some_and(|(is_float, _)| is_float != scalar.is_float()) {
                    bail!(global.span, "the location {location} has another tile image, or an output of another type");
                }
            }
        }
        Ok(())
    }

    /// Tells each captured output of its buffer, whose stride is by default the end of its last output.
    fn finish_captures(&mut self) -> Outcome<()> {
        let captures = || self.globals.varyings.iter().filter_map(|varying| Some((varying.global, varying.capture?)));
        for (global, (buffer, end)) in captures() {
            let last_end = captures().filter(|other| other.1.0 == buffer).map(|other| other.1.1).max().unwrap_or(end);
            let (stride, global) =
                (self.shader.strides[buffer as usize].unwrap_or(last_end), &mut self.builder.module.globals[global]);
            if end > stride {
                bail!(global.span, "this reaches past the `xfb_stride` of its buffer");
            }
            global
                .attributes
                .decorations
                .extend([(Decoration::XfbBuffer, vec![buffer]), (Decoration::XfbStride, vec![stride])]);
        }
        if captures().next().is_some() {
            self.shader.add_default(ExecutionMode::Xfb);
        }
        Ok(())
    }

    fn assign_bindings(&mut self) {
        let (resources, bases) = (&self.globals.resources, self.options.binding_bases);
        let stated = |&(_, class, set, binding): &(_, crate::ResourceClass, Option<u32>, Option<u32>)| {
            Some(Binding { set: set.unwrap_or(0), binding: binding?.saturating_add(bases[class as usize]) })
        };
        let (mut taken, mut next) = (HashSet::default(), HashMap::default());
        if self.options.auto_bind {
            taken.extend(resources.iter().filter_map(stated));
        }
        for resource @ &(global, class, set, _) in resources {
            let global = &mut self.builder.module.globals[global];
            global.binding = stated(resource);
            if global.binding.is_none() && self.options.auto_bind {
                let (set, base) = (set.unwrap_or(0), bases[class as usize]);
                let first = next.entry((set, base)).or_insert(base);
                global.binding =
                    (*first..).map(|binding| Binding { set, binding }).find(|&binding| taken.insert(binding));
                *first = global.binding.map_or(base, |given| given.binding);
            } else if global.binding.is_none() {
                let failure = Failure::new(global.span, "in Vulkan, a resource needs `layout(binding = …)`");
                failure.help("`--auto-map` assigns one").report(self.diagnostics);
            }
        }
    }
}
