//! The functions of ray tracing, ray queries and mesh pipelines. Only SPIR-V has them, so they are raw instructions.

use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::spirv::{Op as Spv, StorageClass};
use polyshade_ir::{ExecutionMode, GlobalId, Op, Scalar, Space, Type, TypeKind, Value};

use super::texture::Rest;
use crate::lower::Lowerer;
use crate::lower::expression::Call;
use crate::lower::operand::Operand;

#[derive(Clone, Copy)]
pub struct Function {
    pub opcode: Spv,
    pub parameters: &'static [Parameter],
    pub result: Type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parameter {
    Value(Type),
    Query,
    Scene,
    /// A constant `bool` that picks the committed intersection over the candidate.
    Committed,
    /// The location of a variable of this class.
    Payload(StorageClass),
    /// An `out vec3[3]` for the result.
    Positions,
}

impl Function {
    pub fn takes_places(self) -> bool {
        self.parameters.contains(&Parameter::Positions)
    }
}

impl Lowerer<'_> {
    pub(super) fn trace(&mut self, function: Function, call: Call) -> Outcome<Operand> {
        let (mut rest, mut operands, mut out) = (Rest { call, arguments: call.arguments }, Vec::new(), None);
        for &parameter in function.parameters {
            match parameter {
                Parameter::Positions => out = Some(self.next_argument(&mut rest)?),
                _ => operands.push(self.take_trace_argument(parameter, &mut rest)?),
            }
        }
        self.end_arguments(rest)?;
        match function.opcode {
            Spv::EmitMeshTasksEXT => {
                operands.extend(self.find_global(StorageClass::TaskPayloadWorkgroupEXT, None).map(Value::from));
                operands.insert(0, self.template(function.opcode, operands.len()));
                self.builder.statement(Op::RawTerminator, &operands);
                return Ok(Operand::VOID);
            }
            Spv::BeginInvocationInterlockEXT => self.shader.add_default(ExecutionMode::PixelInterlockOrderedEXT),
            _ => {}
        }
        let ty = if out.is_some() {
            self.builder.module.types.array(Type::vector(Scalar::F32, 3), 3)
        } else {
            function.result
        };
        let value = self.raw(function.opcode, ty, &operands);
        match out {
            Some(out) => self.give(out, value).map(|()| Operand::VOID),
            None => Ok(if ty == Type::VOID { Operand::VOID } else { Operand::value(value, ty) }),
        }
    }

    fn take_trace_argument(&mut self, parameter: Parameter, rest: &mut Rest) -> Outcome<Value> {
        if let Parameter::Value(ty) = parameter {
            return self.take(rest, ty);
        }
        let argument = self.next_argument(rest)?;
        match (parameter, self.builder.kind(argument.operand.ty)) {
            (Parameter::Query, TypeKind::RayQuery) => self.address(argument.operand, argument.span),
            (Parameter::Scene, TypeKind::AccelerationStructure) => Ok(self.handle(argument.operand)),
            (Parameter::Committed, TypeKind::Scalar(Scalar::Bool)) => {
                match self.builder.module.integer(argument.operand.get()) {
                    Some(is_committed) => Ok(self.builder.u32(is_committed as u32)),
                    None => bail!(argument.span, "this must be a constant"),
                }
            }
            (Parameter::Payload(class), _) => {
                let location = self.fixed_argument(argument)?;
                let incoming = if class == StorageClass::RayPayloadKHR {
                    StorageClass::IncomingRayPayloadKHR
                } else {
                    StorageClass::IncomingCallableDataKHR
                };
                let found =
                    self.find_global(class, Some(location)).or_else(|| self.find_global(incoming, Some(location)));
                found.map(Value::from).ok_or_else(|| {
                    Failure::new(argument.span, format!("no variable of that storage has the location {location}"))
                })
            }
            _ => Err(self.no_overload(rest.call)),
        }
    }

    fn find_global(&self, class: StorageClass, location: Option<u32>) -> Option<GlobalId> {
        let module = &*self.builder.module;
        module.globals.handles().find(|&id| {
            module.pointer_of(id).space == Space::Raw(class) && module.globals[id].attributes.location == location
        })
    }
}
