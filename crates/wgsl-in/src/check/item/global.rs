//! Variables and overrides at module scope.

use polyshade_base::Diagnostic;
use polyshade_ir::{
    Access, Binding, Global, ImageClass, Layout, Override, Pointer, Qualifiers, Space, Type, TypeKind, Value,
};

use crate::Outcome;
use crate::check::names::Meaning;
use crate::check::types::{Traits, space_name};
use crate::check::{Checker, Operand};
use crate::syntax::ast::{Attribute, AttributeKind, Declaration, ExpressionId, Identifier, List};

impl Checker<'_> {
    pub(super) fn global_variable(
        &mut self,
        name: Identifier,
        attributes: List<Attribute>,
        declaration: &Declaration,
    ) -> Outcome<Meaning> {
        let (mode, typed) = (self.declared_mode(declaration), self.type_and_initializer(declaration));
        let (ty, at, initializer) = typed?;
        let pointer = self.global_type(mode?, ty, at, name)?;
        let Pointer { space, access, .. } = self.ir.module.types.as_pointer(pointer).expect("this is a pointer");
        let mut global = Global::new(name.name, pointer, name.span);
        global.binding = self.binding(attributes, space, name)?;
        global.initializer = match (initializer, space) {
            (Some(initializer), Space::Private) => self.early_initializer(initializer)?,
            (Some(initializer), _) => {
                let space = space_name(space);
                return self
                    .error_at(initializer.at, format!("a variable in the `{space}` address space has no initializer"));
            }
            (None, Space::Private | Space::Workgroup) => self.ir.zero(ty),
            (None, _) => Value::NONE,
        };
        let is_shared = match self.ir.kind(self.ir.module.types.innermost(ty)) {
            TypeKind::Image(image) => matches!(image.class, ImageClass::Storage(_, Access::ReadWrite)),
            _ => space == Space::Storage && access == Access::ReadWrite,
        };
        global.attributes.qualifiers.set(Qualifiers::COHERENT, is_shared);
        Ok(Meaning::Variable(self.ir.module.globals.push(global)))
    }

    fn global_type(
        &mut self,
        mode: Option<((Space, Access), ExpressionId)>,
        ty: Type,
        at: ExpressionId,
        name: Identifier,
    ) -> Outcome<Type> {
        match (mode, self.is(self.ir.module.types.innermost(ty), Traits::HANDLE)) {
            (None, true) => {
                let pointer = Pointer { pointee: ty, space: Space::Handle, access: Access::Read, layout: Layout::NONE };
                Ok(self.ir.module.types.pointer(pointer))
            }
            (None, false) => {
                let error = Diagnostic::error(name.span, "a variable at module scope needs an address space");
                Err(self.report(error.help("write `var<private>`, `var<workgroup>`, `var<uniform>` or `var<storage>`")))
            }
            (Some((_, space)), true) => self.error_at(space, "a texture or sampler is declared with no address space"),
            (Some(((Space::Function, _), space)), _) => {
                self.error_at(space, "a `function` variable must be in a function")
            }
            (Some((mode, _)), false) => self.variable_type(mode, ty, self.span(at)),
        }
    }

    fn binding(&mut self, attributes: List<Attribute>, space: Space, name: Identifier) -> Outcome<Option<Binding>> {
        let is_resource = matches!(space, Space::Uniform | Space::Storage | Space::Handle);
        let (mut set, mut binding) = (None, None);
        for attribute in &self.ast.attributes[attributes] {
            match attribute.kind {
                AttributeKind::Group(number) if is_resource => set = Some(self.attribute_number(number, 0)?),
                AttributeKind::Binding(number) if is_resource => binding = Some(self.attribute_number(number, 0)?),
                _ if is_resource => return self.misplaced_attribute(attribute, "a variable"),
                _ => return self.misplaced_attribute(attribute, &format!("a `{}` variable", space_name(space))),
            }
        }
        match set.zip(binding) {
            None if is_resource => self.error(name.span, "a resource needs `@group` and `@binding`"),
            both => Ok(both.map(|(set, binding)| Binding { set, binding })),
        }
    }

    fn early_initializer(&mut self, initializer: Operand) -> Outcome<Value> {
        if initializer.is_early() {
            return Ok(initializer.value);
        }
        self.error_at(
            initializer.at,
            "at module scope, an initializer must be a const-expression or an override-expression",
        )
    }

    pub(super) fn override_value(
        &mut self,
        name: Identifier,
        attributes: List<Attribute>,
        declaration: &Declaration,
    ) -> Outcome<Meaning> {
        let mut id = None;
        for attribute in &self.ast.attributes[attributes] {
            let AttributeKind::Id(at) = attribute.kind else {
                return self.misplaced_attribute(attribute, "an override");
            };
            id = Some(self.override_id(at)?);
        }
        let (ty, at, initializer) = self.type_and_initializer(declaration)?;
        if !ty.is_scalar() {
            return self.error_at(at, format!("an override must be a scalar, not `{}`", self.spell(ty)));
        }
        let default = initializer.map_or(Ok(Value::NONE), |initializer| self.early_initializer(initializer))?;
        let declared = Override { name: name.name, id, ty, default, preserved: false, span: name.span };
        Ok(Meaning::Value(self.ir.module.add_override(declared), ty))
    }

    fn override_id(&mut self, at: ExpressionId) -> Outcome<u32> {
        let (id, span) = (self.attribute_number(at, 0)?, self.span(at));
        if id > u16::MAX.into() {
            return self.error(span, "an override's id must be below 65536");
        }
        let Some(earlier) = self.items.override_ids.insert(id, span) else { return Ok(id) };
        Err(self
            .report(Diagnostic::error(span, format!("another override has the id {id}")).note(earlier, "given here")))
    }
}
