//! Prints functions, each after those that it calls.

use polyshade_base::{Arena, Order};
use polyshade_ir::{FunctionId, GlobalId, Op, Space, Type};

use super::schedule::Role;
use super::{FunctionState, Label, Printer, emit};

impl<'a> Printer<'a> {
    /// Prints all functions, and returns the labels of the entry points.
    pub(super) fn functions(&mut self) -> Vec<Label> {
        let module = self.module;
        let entry_points: Vec<_> =
            module.entry_points.iter().map(|entry| self.dialect.entry_label(self, entry.name)).collect();
        let mut is_entry = Arena::<FunctionId, _>::filled(false, module.functions.len());
        module.entry_points.iter().for_each(|entry| is_entry[entry.function] = true);
        self.dialect.begin(self);
        for &id in self.prepared.functions.iter().filter(|&&id| !is_entry[id]) {
            self.plan(id);
            let name = self.namer.or(module.functions[id].name, "routine");
            let label = self.namer.global(name);
            self.functions[id].iter_mut().for_each(|state| state.label = label);
            self.function(id, |p| p.signature(id, label));
        }
        for (index, entry) in module.entry_points.iter().enumerate() {
            self.plan(entry.function);
            self.function(entry.function, |p| p.dialect.entry_point(p, index, entry_points[index]));
            let interface = self.prepared.interfaces.get(index).into_iter();
            for varying in interface.flat_map(|it| it.inputs.iter().chain(&it.outputs)) {
                self.globals[varying.global].path = None;
            }
        }
        entry_points
    }

    fn plan(&mut self, id: FunctionId) {
        let function = &self.module.functions[id];
        (self.code, self.result, self.span, self.outputs) = (&function.code, function.result, function.span, None);
        let effect = self.schedule.plan(self.module, self.code, self.dialect, &self.functions);
        self.schedule.dead_globals.extend(function.static_uses.iter().filter_map(|used| used.as_global()));
        let mut threaded = Vec::new();

        // Globals get their names before the locals that would otherwise take them.
        for position in 0..self.schedule.globals.len() {
            let global = self.schedule.globals[position];
            let space = self.module.pointer_of(global).space;
            threaded.extend(self.dialect.is_threaded(space).then_some(global));
            if !matches!(space, Space::Input | Space::Output) {
                self.global_label(global);
            }
        }
        for callee in self.schedule.callees.iter().filter_map(|&callee| self.functions[callee].as_ref()) {
            threaded.extend_from_slice(&callee.threaded);
        }
        threaded.order();
        threaded.dedup();
        self.functions[id] = Some(FunctionState { label: Label::UNSET, effect, threaded });
    }

    /// The globals that the function takes as parameters.
    pub fn threaded(&self, id: FunctionId) -> Vec<GlobalId> {
        self.functions[id].as_ref().map_or(Vec::new(), |state| state.threaded.clone())
    }

    fn function(&mut self, id: FunctionId, open: impl FnOnce(&mut Self)) {
        let scope = self.namer.scope();
        self.namer.start_function();
        self.labels.clear();
        self.labels.resize(self.code.len(), Label::UNSET);
        (self.indent, self.nesting, self.line) = (1, 1, None);
        open(self);
        if self.syntax.is_wgsl {
            self.mention_unused_resources();
        }
        self.arm(self.module.functions[id].parameters().count(), self.code.len());
        emit!(self, "}\n\n");
        self.namer.release(scope);
    }

    /// WebGPU derives a pipeline's layout from the resources that its shader mentions, used or not.
    fn mention_unused_resources(&mut self) {
        let mut unused = std::mem::take(&mut self.schedule.dead_globals);
        unused.retain(|&global| self.module.globals[global].binding.is_some() && !self.schedule.mentions(global));
        unused.order();
        unused.dedup();
        for global in unused {
            let is_handle = self.module.pointer_of(global).space == Space::Handle;
            emit!(self, "    _ = ", (!is_handle).then_some('&'), self.global_label(global), ";\n");
        }
    }

    fn signature(&mut self, id: FunctionId, label: Label) {
        let threaded: Vec<_> =
            self.threaded(id).into_iter().map(|global| (global, self.global_label(global))).collect();
        if self.syntax.is_wgsl {
            if threaded.len() + self.module.functions[id].parameters().count() > polyshade_base::limits::PARAMETERS {
                self.lacks("room for the parameters of this function and the inputs that it reads");
            }
            emit!(self, "fn");
        } else {
            self.dialect.result(self, self.result);
        }
        emit!(self, ' ', label, '(');
        for index in (0..self.code.len()).take_while(|&index| self.code[index].op == Op::Parameter).collect::<Vec<_>>()
        {
            self.separate();
            let (ty, label) = (self.code[index].ty, self.label(index));
            match self.module.types.as_pointer(self.plain(ty)) {
                Some(pointer) => self.dialect.reference(self, pointer, label, None),
                None => self.dialect.declarator(self, ty, label),
            }
        }
        for (global, label) in threaded {
            self.separate();
            match self.module.pointer_of(global) {
                pointer if pointer.space == Space::Input => self.dialect.declarator(self, pointer.pointee, label),
                pointer => self.dialect.reference(self, pointer, label, Some(global)),
            }
        }
        if let Some((declaration, _)) = self.context.clone() {
            self.separate();
            emit!(self, declaration);
        }
        emit!(self, ')');
        if self.syntax.is_wgsl && self.result != Type::VOID {
            emit!(self, " -> ", self.result);
        }
        emit!(self, " {\n");
    }

    /// Gives the result at `index` its label.
    pub(super) fn label(&mut self, index: usize) -> Label {
        debug_assert!(self.schedule.slots[index].role == Role::Statement);
        self.labels[index] = match self.code.name(index).filter(|&name| !self.namer.names[name].is_empty()) {
            Some(name) => self.namer.local(name),
            None => self.namer.temporary(),
        };
        self.labels[index]
    }
}
