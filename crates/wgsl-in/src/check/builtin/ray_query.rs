//! Ray queries, as native wgpu has them. Only SPIR-V can express them, so they are raw instructions.

use polyshade_base::{Handle, Name};
use polyshade_ir::spirv::Op as Spv;
use polyshade_ir::{Capability, Op, Raw, RawOperand, Requirements, Scalar, Type, TypeKind, Value};

use super::Call;
use crate::Outcome;
use crate::check::names::Meaning;
use crate::check::{Checker, Operand};
use crate::syntax::ast::Extensions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Initialize,
    Proceed,
    Generate,
    Confirm,
    Terminate,
    Candidate,
    Committed,
}

const VEC3F: Type = Type::vector(Scalar::F32, 3);
const TRANSFORM: Type = Type::matrix(Scalar::F32, 4, 3);

const DESCRIPTION: [(&str, Type); 6] = [
    ("flags", Type::U32),
    ("cull_mask", Type::U32),
    ("t_min", Type::F32),
    ("t_max", Type::F32),
    ("origin", VEC3F),
    ("dir", VEC3F),
];

const INTERSECTION: [(&str, Type, Spv); 11] = [
    ("kind", Type::U32, Spv::RayQueryGetIntersectionTypeKHR),
    ("t", Type::F32, Spv::RayQueryGetIntersectionTKHR),
    ("instance_custom_data", Type::U32, Spv::RayQueryGetIntersectionInstanceCustomIndexKHR),
    ("instance_index", Type::U32, Spv::RayQueryGetIntersectionInstanceIdKHR),
    ("sbt_record_offset", Type::U32, Spv::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR),
    ("geometry_index", Type::U32, Spv::RayQueryGetIntersectionGeometryIndexKHR),
    ("primitive_index", Type::U32, Spv::RayQueryGetIntersectionPrimitiveIndexKHR),
    ("barycentrics", Type::vector(Scalar::F32, 2), Spv::RayQueryGetIntersectionBarycentricsKHR),
    ("front_face", Type::BOOL, Spv::RayQueryGetIntersectionFrontFaceKHR),
    ("object_to_world", TRANSFORM, Spv::RayQueryGetIntersectionObjectToWorldKHR),
    ("world_to_object", TRANSFORM, Spv::RayQueryGetIntersectionWorldToObjectKHR),
];

/// The names after `RAY_FLAG_`; the one at index `i` is the bit `i - 1`.
const FLAGS: &str = "NONE FORCE_OPAQUE FORCE_NO_OPAQUE TERMINATE_ON_FIRST_HIT SKIP_CLOSEST_HIT_SHADER \
                     CULL_BACK_FACING CULL_FRONT_FACING CULL_OPAQUE CULL_NO_OPAQUE SKIP_TRIANGLES SKIP_AABBS";

/// The names after `RAY_QUERY_INTERSECTION_`, in order of their values.
const KINDS: &str = "NONE TRIANGLE GENERATED AABB";
const TRIANGLE: u32 = 1;
const AABB: u32 = 3;

/// The struct or constant of ray queries that is called `name`.
pub fn predeclared(checker: &mut Checker, name: Name) -> Option<Meaning> {
    let position = |prefix, names: &str| {
        let rest = checker.name(name).strip_prefix(prefix)?;
        names.split(' ').position(|known| known == rest)
    };
    let flag = position("RAY_FLAG_", FLAGS).map(|index| 1 << index >> 1);
    if let Some(number) = flag.or_else(|| position("RAY_QUERY_INTERSECTION_", KINDS)) {
        return Some(Meaning::Value(checker.ir.u32(number as u32), Type::U32));
    }
    match checker.name(name) {
        "RayDesc" => Some(Meaning::Type(checker.ray_structs()[0])),
        "RayIntersection" => Some(Meaning::Type(checker.ray_structs()[1])),
        _ => None,
    }
}

impl Checker<'_> {
    /// `RayDesc` and `RayIntersection`.
    fn ray_structs(&mut self) -> [Type; 2] {
        let structs = self.items.ray_structs.unwrap_or_else(|| {
            let members = INTERSECTION.map(|(name, ty, _)| (name, ty));
            [self.predeclared_struct("RayDesc", &DESCRIPTION), self.predeclared_struct("RayIntersection", &members)]
        });
        *self.items.ray_structs.insert(structs)
    }

    pub(super) fn ray_query(&mut self, function: Function, call: Call) -> Outcome<Operand> {
        self.need_native_extension(Extensions::WGPU_RAY_QUERY, self.span(call.at), "a ray query");
        let [description, intersection] = self.ray_structs();
        let parameters: &[Type] = match function {
            Function::Initialize => &[self.leaf_type(TypeKind::AccelerationStructure), description],
            Function::Generate => &[Type::F32],
            _ => &[],
        };
        let is_query =
            self.first_pointer(call).is_some_and(|pointer| self.ir.kind(pointer.pointee) == TypeKind::RayQuery);
        if !is_query || call.arguments.len() != 1 + parameters.len() {
            let rest: String = parameters.iter().map(|&ty| format!(", {}", self.spell(ty))).collect();
            return Err(self.no_overload(call, [format!("(ptr<function, ray_query>{rest})")]));
        }
        let mut operands = vec![call.arguments[0].value];
        for (&argument, &ty) in call.arguments[1..].iter().zip(parameters) {
            operands.push(self.convert(argument, ty)?.value);
        }
        self.ir.span = self.span(call.at);
        let (opcode, ty) = match function {
            Function::Initialize => {
                let ray = operands.pop().unwrap_or_default();
                operands.extend([0, 1, 4, 2, 5, 3].map(|member| self.ir.extract(ray, member)));
                (Spv::RayQueryInitializeKHR, Type::VOID)
            }
            Function::Proceed => (Spv::RayQueryProceedKHR, Type::BOOL),
            Function::Generate => (Spv::RayQueryGenerateIntersectionKHR, Type::VOID),
            Function::Confirm => (Spv::RayQueryConfirmIntersectionKHR, Type::VOID),
            Function::Terminate => (Spv::RayQueryTerminateKHR, Type::VOID),
            Function::Candidate | Function::Committed => {
                let value = self.intersection(operands[0], function == Function::Committed, intersection);
                return Ok(Operand::new(value, intersection, call.at));
            }
        };
        Ok(Operand::new(self.ray_instruction(opcode, ty, &operands), ty, call.at))
    }

    /// Reads the members that Vulkan defines for the kind of intersection, and leaves the others zero.
    fn intersection(&mut self, query: Value, is_committed: bool, ty: Type) -> Value {
        let (operands, zero) = ([query, self.ir.u32(is_committed.into())], self.ir.zero(ty));
        let [none, triangle, aabb] = [0, TRIANGLE, AABB].map(|kind| self.ir.u32(kind));
        let (result, mut kind) =
            (self.ir.variable(ty, zero), self.ray_instruction(INTERSECTION[0].2, Type::U32, &operands));
        if !is_committed {
            // SPIR-V numbers a candidate's kinds from zero: a triangle, then a box.
            let is_triangle = self.ir.op(Op::Equal, &[kind, none]);
            kind = self.ir.select(is_triangle, triangle, aabb);
        }
        let place = self.ir.access_at(result, 0);
        self.ir.store(place, kind);
        let needs_triangle = |name| matches!(name, "barycentrics" | "front_face") || (name == "t" && !is_committed);
        for (test, other) in [(Op::NotEqual, none), (Op::Equal, triangle)] {
            let condition = self.ir.op(test, &[kind, other]);
            self.ir.statement(Op::If, &[condition]);
            for (&(name, member, opcode), position) in INTERSECTION.iter().zip(0..).skip(1) {
                if needs_triangle(name) == (other == triangle) {
                    let (value, place) =
                        (self.ray_instruction(opcode, member, &operands), self.ir.access_at(result, position));
                    self.ir.store(place, value);
                }
            }
            self.ir.statement(Op::End, &[]);
        }
        self.ir.load(result)
    }

    fn ray_instruction(&mut self, opcode: Spv, ty: Type, operands: &[Value]) -> Value {
        let extensions = vec![self.ir.module.names.intern("SPV_KHR_ray_query")];
        let template = self.ir.module.raw.push(Raw {
            opcode: opcode as u32,
            instruction_set: None,
            operands: vec![RawOperand::Next; operands.len()],
            requirements: Requirements { extensions, ..Requirements::of(Capability::RayQueryKHR) },
        });
        self.ir.emit(Op::Raw, ty, &[&[Value::literal(template.index() as u32)], operands].concat())
    }
}
