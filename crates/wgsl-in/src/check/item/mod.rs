//! Declarations at module scope, each checked after those that it names.

mod built_in;
mod entry;
mod function;
mod global;
mod interface;
mod io;
mod structure;

pub use interface::Outputs;
use polyshade_base::{Arena, Diagnostic, Handle, HashMap, Order, Span};
use polyshade_ir::{FunctionId, StructId, Type};

use super::names::Meaning;
use super::{Checker, Feature};
use crate::syntax::ast::{Attribute, DeclarationKind, ExpressionId, Identifier, Item, ItemId, ItemKind, List};
use crate::{Outcome, Reported};

/// What is known of the items, beyond what the IR holds.
#[derive(Default)]
pub struct Items {
    /// The item that each name declares, by the name's index.
    pub declarations: Vec<Option<ItemId>>,
    pub signatures: Arena<FunctionId, function::Signature>,
    pub parameter_types: Vec<Type>,
    pub ray_structs: Option<[Type; 2]>,
    /// The attributes of each member, for the structs that have any.
    struct_io: HashMap<StructId, Vec<io::Io>>,
    override_ids: HashMap<u32, Span>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    Done,
}

impl Checker<'_> {
    pub(super) fn items(&mut self) {
        if let Some(extension) = self.ast.native_enable {
            self.need(Feature::Native, extension.span, "this extension");
        }
        self.declare_names();
        let ast = self.ast;
        let mut progress = Arena::filled(Progress::Waiting, ast.items.len());
        // Each item that has been started, and the mentions that it has yet to follow.
        let mut path: Vec<(ItemId, &[Identifier])> = Vec::new();
        for root in ast.items.handles() {
            let mut next = Some(root).filter(|&root| progress[root] == Progress::Waiting);
            while !self.diagnostics.is_full() {
                if let Some(item) = next.take() {
                    progress[item] = Progress::Started;
                    path.push((item, &ast.mentions[ast.items[item].mentions]));
                }
                let Some((item, mentions)) = path.last_mut() else { break };
                let Some(&mention) = mentions.split_off_first() else {
                    progress[*item] = Progress::Done;
                    self.item(*item);
                    path.pop();
                    continue;
                };
                match self.items.declarations[mention.name.index()].map(|named| (named, progress[named])) {
                    Some((named, Progress::Waiting)) => next = Some(named),
                    Some((named, Progress::Started)) => self.report_cycle(named, mention, &path),
                    _ => {}
                }
            }
        }
        self.check_shared_bindings();
        let module = &mut *self.ir.module;
        module.entry_points.order_by_key(|entry| module.functions[entry.function].span);
    }

    fn declare_names(&mut self) {
        self.items.declarations = vec![None; self.meanings.len()];
        for (id, item) in self.ast.items.entries() {
            let Some(Identifier { name, span }) = item.name else { continue };
            self.meanings[name] = Meaning::Failed;
            let first = *self.items.declarations[name.index()].get_or_insert(id);
            if let Some(first) = self.ast.items[first].name.filter(|_| first != id) {
                let error = Diagnostic::error(span, format!("`{}` is already declared", self.name(name)));
                self.report(error.note(first.span, "declared here"));
            }
        }
    }

    #[cold]
    fn report_cycle(&mut self, start: ItemId, mention: Identifier, path: &[(ItemId, &[Identifier])]) {
        const SHOWN: usize = 8;
        let name = self.name(mention.name);
        let message = match self.ast.items[start].kind {
            ItemKind::Function(_) => format!("`{name}` is recursive, which WGSL does not allow"),
            _ => format!("`{name}` depends on itself"),
        };
        let steps = path.iter().skip_while(|step| step.0 != start).take(SHOWN);
        let error = steps
            .filter_map(|step| self.ast.items[step.0].name)
            .fold(Diagnostic::error(mention.span, message), |error, step| {
                error.note(step.span, format!("the cycle goes through `{}`", self.name(step.name)))
            });
        self.report(error);
    }

    fn item(&mut self, id: ItemId) {
        let item = &self.ast.items[id];
        let meaning = self.item_meaning(item).unwrap_or(Meaning::Failed);
        if let Some(Identifier { name, .. }) =
            item.name.filter(|own| self.items.declarations[own.name.index()] == Some(id))
        {
            self.meanings[name] = meaning;
        }
        // Only an error leaves code outside a function.
        self.ir.draft.code.clear();
        self.body.static_uses.clear();
    }

    fn item_meaning(&mut self, item: &Item) -> Outcome<Meaning> {
        let name = item.name.ok_or(Reported);
        match item.kind {
            ItemKind::Function(ref function) => self.function(name?, item.attributes, function),
            ItemKind::Declaration(ref declaration) => match declaration.kind {
                DeclarationKind::Var => self.global_variable(name?, item.attributes, declaration),
                DeclarationKind::Override => self.override_value(name?, item.attributes, declaration),
                _ => {
                    self.no_attributes(item.attributes, "a `const`")?;
                    self.const_value(declaration).map(|constant| Meaning::Value(constant.value, constant.ty))
                }
            },
            ItemKind::Alias(ty) => {
                self.no_attributes(item.attributes, "an alias").and_then(|()| self.ty(ty)).map(Meaning::Type)
            }
            ItemKind::Struct(fields) => {
                self.no_attributes(item.attributes, "a struct")?;
                self.structure(name?, fields).map(Meaning::Type)
            }
            ItemKind::Assert(condition) => {
                self.no_attributes(item.attributes, "an assertion")?;
                self.assertion(condition).map(|()| Meaning::Failed)
            }
            ItemKind::Error => Err(Reported),
        }
    }

    fn no_attributes(&mut self, attributes: List<Attribute>, what: &str) -> Outcome {
        self.ast.attributes[attributes].first().map_or(Ok(()), |attribute| self.misplaced_attribute(attribute, what))
    }

    #[cold]
    fn misplaced_attribute<T>(&mut self, attribute: &Attribute, what: &str) -> Outcome<T> {
        self.error(attribute.span, format!("`@{}` does not apply to {what}", self.name(attribute.name)))
    }

    /// The argument of an attribute, which must be a constant integer of at least `least`.
    fn attribute_number(&mut self, at: ExpressionId, least: u32) -> Outcome<u32> {
        let number = self.integer_value(at)?;
        let number = self.constant(number, "an attribute's argument")?.value;
        match self.ir.module.integer(number).and_then(|number| u32::try_from(number).ok()) {
            Some(number) if number >= least => Ok(number),
            _ => self.error_at(at, if least == 0 { "this must not be negative" } else { "this must be positive" }),
        }
    }
}
