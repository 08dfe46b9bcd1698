//! Declares each built-in variable when it is first used or redeclared.

use polyshade_base::{Handle, Name, Span};
use polyshade_cfamily::ast::List;
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{
    Attributes, BuiltIn, Capability, Length, Member, Op, Qualifiers, Scalar, Space, Stage, Struct, Type, TypeKind,
};

use super::block::instance_of;
use super::global::qualifiers_of;
use super::predeclared::{EVALUATION, Row, VEC4, VERTEX, constant, limit, stages, variable};
use super::{Key, LayoutQualifiers, Varying};
use crate::extensions::Features;
use crate::lower::operand::{Marks, Operand};
use crate::lower::{Lowerer, Symbol};
use crate::syntax::{Block, Field};
use crate::words::Keywords;

impl Lowerer<'_> {
    #[inline(never)]
    pub(in crate::lower) fn built_in_variable(&mut self, name: Name, span: Span) -> Outcome<Operand> {
        let text = self.text(name).to_owned();
        let Some(bare) = text.strip_prefix("gl_") else { return Err(self.unknown(name, span, "a value")) };
        self.builder.module.requirements.capabilities.extend(match bare {
            "RayFlagsForceOpacityMicromap2StateEXT" => Some(Capability::RayTracingOpacityMicromapEXT),
            _ => bare.ends_with("InterleavedARM").then_some(Capability::CooperativeMatrixLayoutsARM),
        });
        let is_opengl = self.options.accept_opengl && self.stage == Stage::Vertex;
        let operand = match bare {
            "VertexID" if is_opengl => self.other_built_in("gl_VertexIndex", span)?,
            "InstanceID" if is_opengl => self.other_built_in("gl_InstanceIndex", span)?,
            "FragColor" | "FragData" if self.profile.is_legacy() && self.stage == Stage::Fragment => {
                self.legacy_output(name, bare == "FragData", span)?
            }
            "HitTEXT" => self.other_built_in("gl_RayTmaxEXT", span)?,
            "in" | "out" | "MeshVerticesEXT" | "MeshPrimitivesEXT" => self.default_block(name, span)?,
            "WorkGroupSize" => return self.workgroup_size_constant(span),
            "ObjectToWorld3x4EXT" | "WorldToObject3x4EXT" => {
                let matrix = self.other_built_in(&text.replace("3x4", ""), span)?;
                let (matrix, ty) = (self.read(matrix, span)?.get(), Type::matrix(Scalar::F32, 3, 4));
                return Ok(Operand::value(self.apply(Op::Transpose, ty, &[matrix]), ty));
            }
            _ if let Some(mask) = bare.strip_prefix("SubGroup").and_then(|rest| rest.strip_suffix("MaskARB")) => {
                let mask = self.other_built_in(&format!("gl_Subgroup{mask}Mask"), span)?;
                return self.read(mask, span).map(|mask| self.low_half(mask.get()));
            }
            _ => match (variable(bare), constant(bare)) {
                (Some(row), _) => self.declare_built_in(name, row, None, Keywords::empty(), span)?,
                (_, Some((ty, number))) => Operand::value(self.builder.integer(ty, number.into()), ty),
                _ => return Err(self.unknown(name, span, "a value")),
            },
        };
        Ok(self.remember(name, operand))
    }

    /// `gl_FragColor` or `gl_FragData`, which are plain outputs from location 0.
    fn legacy_output(&mut self, name: Name, is_array: bool, span: Span) -> Outcome<Operand> {
        let ty = if is_array { self.array_type(VEC4, Length::Runtime, span)? } else { VEC4 };
        let operand = self.varying(Keywords::OUT, &LayoutQualifiers::default(), ty, name, span)?;
        let global = self.globals.varyings.last().expect("it has just been added").global;
        self.builder.module.globals[global].attributes.location = Some(0);
        Ok(operand)
    }

    /// `layout(constant_id = …) gl_Max…;`
    pub(super) fn specialize_limit(&mut self, name: Name, id: u32, span: Span) -> Outcome<()> {
        if self.text(name).strip_prefix("gl_").and_then(limit).is_none() {
            bail!(span, "only a built-in limit can be given a `constant_id` afterwards");
        }
        let default = self.built_in_variable(name, span)?;
        let value = self.numbered_constant(name, id, default, span)?;
        self.remember(name, value);
        Ok(())
    }

    fn other_built_in(&mut self, text: &str, span: Span) -> Outcome<Operand> {
        let name = self.builder.module.names.intern(text);
        self.predeclared.resize(self.predeclared.len().max(name.index() + 1), None);
        self.variable(name, span)
    }

    fn remember(&mut self, name: Name, operand: Operand) -> Operand {
        *self.predeclared[name.index()].insert(operand)
    }

    fn built_in_type(&mut self, row: Row) -> Type {
        let length = row.length.map(|source| self.implicit_length(source));
        length.map_or(row.element, |length| self.builder.module.types.intern(TypeKind::Array(row.element, length)))
    }

    /// Declares a built-in variable, with the type and keywords that a redeclaration `stated`.
    fn declare_built_in(
        &mut self,
        name: Name,
        row: Row,
        stated: Option<Type>,
        keywords: Keywords,
        span: Span,
    ) -> Outcome<Operand> {
        let (stage, what) = (stages(&[self.stage]), format!("`{}`", self.text(name)));
        if (row.inputs | row.outputs) & stage == 0 {
            bail!(span, "a {} shader has no {what}", self.stage.name());
        }
        self.profile.require(row.gate, span, &what)?;
        if matches!(row.built_in, BuiltIn::Layer | BuiltIn::ViewportIndex) && stage & (VERTEX | EVALUATION) != 0 {
            self.need(Features::VERTEX_LAYER, span, &what)?;
        }
        let space = if row.outputs & stage != 0 { Space::Output } else { Space::Input };
        // Two names for one built-in are one variable.
        let module = &*self.builder.module;
        let known = module.globals.entries().find(|&(id, known)| {
            known.attributes.built_in == Some(row.built_in) && module.pointer_of(id).space == space
        });
        let global = match known.map(|(id, _)| id) {
            Some(known) => known,
            None => {
                let ty = stated.unwrap_or_else(|| self.built_in_type(row));
                self.add_global(name, ty, space, span)
            }
        };
        self.builder.module.globals[global].attributes.built_in = Some(row.built_in);
        Ok(self.qualify_global(global, (keywords - Keywords::PRECISION) | Keywords::HIGH))
    }

    /// The row of a redeclared built-in, and its type with any missing size filled in.
    fn redeclared_row(&mut self, name: Name, ty: Type, span: Span) -> Outcome<(Row, Type)> {
        let Some(row) = self.text(name).strip_prefix("gl_").and_then(variable) else {
            bail!(span, "names that start with `gl_` are reserved");
        };
        match (self.builder.kind(ty), row.length) {
            (TypeKind::Array(element, Length::Runtime), Some(_)) if element == row.element => {
                Ok((row, self.built_in_type(row)))
            }
            (TypeKind::Array(element, _), Some(_)) if element == row.element => Ok((row, ty)),
            (_, None) if ty == row.element => Ok((row, ty)),
            _ => bail!(span, "`{}` cannot be redeclared with another type", self.text(name)),
        }
    }

    pub(super) fn redeclare_built_in(
        &mut self,
        name: Name,
        stated: Type,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        span: Span,
    ) -> Outcome<()> {
        layout
            .allow(&[Key::Mode, Key::XfbBuffer, Key::XfbOffset, Key::XfbStride, Key::Stream], "a built-in variable")?;
        let (row, ty) = self.redeclared_row(name, stated, span)?;
        let is_output = row.outputs & stages(&[self.stage]) != 0;
        if keywords & Keywords::STORAGE != if is_output { Keywords::OUT } else { Keywords::IN } {
            bail!(span, "`{}` cannot be redeclared with other storage", self.text(name));
        }
        self.redeclare_size(name, stated, span)?;
        let operand = self.declare_built_in(name, row, Some(ty), keywords, span)?;
        let global = self.root_of(operand).and_then(|root| root.as_global()).expect("a built-in is a global");
        let mut attributes = std::mem::take(&mut self.builder.module.globals[global].attributes);
        let capture = if is_output { self.capture(layout, None, ty, &mut attributes, span) } else { Ok(None) };
        self.builder.module.globals[global].attributes = attributes;
        self.globals.varyings.extend(capture?.map(|capture| Varying {
            global,
            is_arrayed: false,
            capture: Some(capture),
        }));
        self.remember(name, operand);
        self.add_variable_modes(row.built_in, layout)
    }

    /// The keywords of the built-in block that is called `name` in this stage.
    fn block_keywords(&self, name: Name, span: Span) -> Outcome<Keywords> {
        Ok(match (self.text(name), self.stage) {
            ("gl_in", Stage::TessControl | Stage::TessEvaluation | Stage::Geometry) => Keywords::IN,
            ("gl_out", Stage::TessControl) | ("gl_MeshVerticesEXT", Stage::Mesh) => Keywords::OUT,
            ("gl_MeshPrimitivesEXT", Stage::Mesh) => Keywords::OUT | Keywords::PER_PRIMITIVE,
            (text, stage) => bail!(span, "a {} shader has no `{text}`", stage.name()),
        })
    }

    fn default_block(&mut self, name: Name, span: Span) -> Outcome<Operand> {
        let keywords = self.block_keywords(name, span)?;
        let (block, names) = match self.stage {
            _ if keywords.contains(Keywords::PER_PRIMITIVE) => {
                ("gl_MeshPerPrimitiveEXT", "PrimitiveID Layer ViewportIndex CullPrimitiveEXT PrimitiveShadingRateEXT")
            }
            Stage::Mesh => ("gl_MeshPerVertexEXT", "Position PointSize ClipDistance CullDistance"),
            _ => ("gl_PerVertex", "Position PointSize ClipDistance CullDistance"),
        };
        let mut members = Vec::new();
        // A member that the source never names would only ask more of the device.
        for (bare, row) in names.split(' ').filter_map(|bare| Some((bare, variable(bare)?))) {
            if let Some(name) = self
                .builder
                .module
                .names
                .find(&format!("gl_{bare}"))
                .or_else(|| members.is_empty().then(|| self.builder.module.names.intern(&format!("gl_{bare}"))))
            {
                members.push(Member {
                    name,
                    ty: self.built_in_type(row),
                    attributes: Some(Box::new(member_attributes(row, keywords))),
                });
            }
        }
        let block = Struct { name: self.builder.module.names.intern(block), members, is_block: true, span };
        let ty = self.add_struct(block).and_then(|ty| self.array_type(ty, Length::Runtime, span))?;
        self.built_in_block(name, ty, keywords, span)
    }

    fn built_in_block(&mut self, name: Name, ty: Type, keywords: Keywords, span: Span) -> Outcome<Operand> {
        let ty = self.varying_type(ty, keywords, span)?;
        let global =
            self.add_global(name, ty, if keywords.contains(Keywords::IN) { Space::Input } else { Space::Output }, span);
        Ok(self.qualify_global(global, keywords))
    }

    pub(super) fn redeclare_built_in_block(&mut self, block: &Block, fields: List<Field>) -> Outcome<()> {
        if !matches!(self.text(block.name), "gl_PerVertex" | "gl_MeshPerVertexEXT" | "gl_MeshPerPrimitiveEXT") {
            bail!(block.span, "names that start with `gl_` are reserved");
        }
        if block.instance.is_none() {
            return fields.of(&self.syntax.fields).iter().try_for_each(|field| self.redeclare_member(block, field));
        }
        let (name, instance) = instance_of(block);
        let keywords = self.block_keywords(name, instance.span)?;
        if self.predeclared[name.index()].is_some()
            || block.qualifiers.keywords & Keywords::STORAGE != keywords & Keywords::STORAGE
        {
            bail!(instance.span, "a built-in block is redeclared once, before its use, and with its own storage");
        }
        let members = self.members(fields, |this, field, ty| {
            let (row, ty) =
                this.redeclared_row(field.declarator.name.expect("members have names"), ty, field.declarator.span)?;
            Ok((ty, member_attributes(row, keywords | field.qualifiers.keywords)))
        })?;
        let ty = self.instance_type(block, members, true)?;
        let operand = self.built_in_block(name, ty, keywords, instance.span)?;
        self.scopes.declare(name, Symbol::Operand(Operand { marks: operand.marks - Marks::PRECISION, ..operand }));
        self.remember(name, operand);
        Ok(())
    }

    /// The members of a `gl_PerVertex` with no instance name are variables of their own.
    fn redeclare_member(&mut self, block: &Block, field: &Field) -> Outcome<()> {
        let (element, mut layout) = (self.ty(field.ty)?, self.layout_qualifiers(block.qualifiers.layout)?);
        layout.extend(self.layout_qualifiers(field.qualifiers.layout)?);
        let (ty, keywords) =
            (self.with_sizes(element, field.declarator.sizes)?, block.qualifiers.keywords | field.qualifiers.keywords);
        self.redeclare_built_in(
            field.declarator.name.expect("members have names"),
            ty,
            keywords,
            &layout,
            field.declarator.span,
        )
    }
}

fn member_attributes(row: Row, keywords: Keywords) -> Attributes {
    let qualifiers = qualifiers_of(keywords) & (Qualifiers::PER_PRIMITIVE | Qualifiers::INVARIANT);
    Attributes { built_in: Some(row.built_in), qualifiers, ..Attributes::default() }
}
