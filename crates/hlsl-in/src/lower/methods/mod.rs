//! The methods of the built-in types.

mod bytes;
mod dimensions;
mod sample;
mod texel;

use polyshade_base::{Name, Span};
use polyshade_cfamily::ast::{ExprId, List};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::{Op, Type};

pub use self::texel::Texel;
use super::call::Arg;
use super::{Lowerer, Operand};
use crate::syntax::Modifiers;
use crate::types::{Argument, Buffer, Instance, Object, Ty, Usage};

/// A call of a method.
struct Method<'m> {
    object: Operand,
    instance: Instance,
    name: &'m str,
    templates: &'m [Argument],
    args: &'m [Arg],
    span: Span,
}

/// A bit for each argument that a built-in method of this name may write to.
pub fn written_arguments(name: &str, count: usize) -> u64 {
    let least = match name.as_bytes() {
        b"GetDimensions" => return u64::MAX,
        [b'L', b'o', b'a', b'd', ..] => 2,
        [b'I', b'n', b't', b'e', b'r', ..] | [b'G', b'a', b't', b'h', ..] => 3,
        [b'S', b'a', b'm', b'p', ..] => 4,
        _ => return 0,
    };
    if count >= least { 1 << (count - 1).min(63) } else { 0 }
}

impl Lowerer<'_> {
    pub(super) fn built_in_method(
        &mut self,
        object: Operand,
        name: Name,
        written: Option<List<ExprId>>,
        args: &[Arg],
        span: Span,
    ) -> Outcome<Operand> {
        let Some(instance) = self.types.object(object.ty) else { return Err(self.no_member(object.ty, name, span)) };
        let templates = written.map(|written| self.template_arguments(written, &mut Modifiers::empty())).transpose()?;
        let text = smallvec::SmallVec::<[u8; 48]>::from_slice(self.text(name).as_bytes());
        let (text, templates) = (str::from_utf8(&text).unwrap_or_default(), templates.as_deref().unwrap_or_default());
        let method = Method { object, instance, name: text, templates, args, span };
        self.builder.span = span;
        let result = match (instance.object, text) {
            (Object::Texture(texture), "GetDimensions") => self.texture_dimensions(&method, texture),
            (Object::Texture(texture), "GetSamplePosition") if texture.is_multisampled => self.sample_position(&method),
            (Object::Texture(texture), "Load" | "SubpassLoad") => self.load_method(&method, texture),
            (Object::Texture(texture), _) => self.sampling_method(&method, texture),
            (Object::Buffer(buffer), "GetDimensions") => self.buffer_dimensions(&method, buffer),
            (Object::Buffer(Buffer::Bytes(usage)), _) => self.bytes_method(&method, usage),
            (Object::Buffer(buffer), _) => self.structured_method(&method, buffer),
            (Object::Stream(_), "Append" | "RestartStrip") => self.stream_method(&method),
            (Object::Pointer, "Get") => self.pointee(&method),
            _ => Ok(None),
        };
        result?.ok_or_else(|| self.no_member(object.ty, name, span))
    }

    /// Fails unless the method has a number of arguments in `counts`.
    fn check_count(&self, method: &Method, counts: std::ops::RangeInclusive<usize>) -> Outcome<()> {
        if counts.contains(&method.args.len()) { Ok(()) } else { Err(self.wrong_count(method)) }
    }

    #[cold]
    fn wrong_count(&self, method: &Method) -> Failure {
        Failure::new(
            method.span,
            format!(
                "`{}` of `{}` does not take {} arguments",
                method.name,
                self.show(method.object.ty),
                method.args.len()
            ),
        )
    }

    fn structured_method(&mut self, method: &Method, buffer: Buffer) -> Outcome<Option<Operand>> {
        let step = match (buffer, method.name) {
            (Buffer::Structured(_), "Load") => {
                self.check_count(method, 1..=1)?;
                let element = self.index(method.object, method.args[0].input(), method.span)?;
                return self.loaded(element).map(Some);
            }
            (Buffer::Structured(Usage::Write | Usage::Ordered), "IncrementCounter") | (Buffer::Append, "Append") => 1,
            (Buffer::Structured(Usage::Write | Usage::Ordered), "DecrementCounter") | (Buffer::Consume, "Consume") => {
                -1
            }
            _ => return Ok(None),
        };
        let count = usize::from(buffer == Buffer::Append);
        self.check_count(method, count..=count)?;
        let appended = method.args.first().map(|&arg| self.arg_as(arg, method.instance.element)).transpose()?;
        let block = self.counter_pointer(method.object)?;
        let (counter, amount) = (self.builder.access_at(block, 0), self.builder.integer(Type::I32, step));
        let mut index = self.emit_atomic(Op::AtomicAdd, counter, &[amount]);
        if step < 0 {
            index = self.builder.op(Op::Add, &[index, amount]);
        }
        if let Buffer::Structured(_) = buffer {
            return Ok(Some(Operand::value(Ty::UINT, self.builder.bitcast(index, Type::U32))));
        }
        let element = self.buffer_element(method.object, index)?;
        match appended {
            Some(value) => self.store(element, value, method.span).map(|()| Some(Operand::void())),
            None => self.loaded(element).map(Some),
        }
    }

    fn stream_method(&mut self, method: &Method) -> Outcome<Option<Operand>> {
        let count = usize::from(method.name == "Append");
        self.check_count(method, count..=count)?;
        let vertex = method.args.first().map(|&arg| self.arg_as(arg, method.instance.element)).transpose()?;
        let super::Repr::Varying(stream, _) = method.object.repr else {
            bail!(method.span, "this stream is not a parameter of the entry point")
        };
        self.emit_to_stream(stream, vertex).map(|()| Some(Operand::void()))
    }

    fn pointee(&mut self, method: &Method) -> Outcome<Option<Operand>> {
        self.check_count(method, 0..=0)?;
        let (address, pointer) = (self.load(method.object)?, self.physical_pointer(method.instance.element)?);
        Ok(Some(Operand::place(method.instance.element, self.builder.bitcast(address, pointer))))
    }
}
