//! The named objects.

use std::sync::Arc;

use limen::{Data, Model, Predictions};

#[derive(Clone)]
pub enum Object {
    Data(Arc<Data>),
    Model(Arc<Model>),
    Predictions(Arc<Predictions>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum ObjectKind {
    Data,
    Model,
    Predictions,
}

/// From the oldest to the newest. Cloning shares them.
#[derive(Clone, Default)]
pub struct Objects(indexmap::IndexMap<String, Object>);

impl Object {
    pub fn kind(&self) -> ObjectKind {
        match self {
            Self::Data(_) => ObjectKind::Data,
            Self::Model(_) => ObjectKind::Model,
            Self::Predictions(_) => ObjectKind::Predictions,
        }
    }
}

impl ObjectKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Data => "data",
            Self::Model => "model",
            Self::Predictions => "predictions",
        }
    }

    pub fn phrase(self) -> &'static str {
        if self == Self::Model { "a model" } else { self.noun() }
    }
}

impl Objects {
    pub fn get(&self, name: &str) -> Option<&Object> {
        self.0.get(name)
    }

    pub fn insert(&mut self, name: String, object: Object) {
        self.0.shift_remove(&name);
        self.0.insert(name, object);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Object)> {
        self.0.iter().map(|(name, object)| (name.as_str(), object))
    }

    /// The names of those of any of these `kinds`, the newest first.
    pub fn names<'a>(&'a self, kinds: &[ObjectKind]) -> impl Iterator<Item = &'a str> {
        self.0
            .iter()
            .rev()
            .filter(|(_, object)| kinds.contains(&object.kind()))
            .map(|(name, _)| name.as_str())
    }

    pub fn newest(&self, kind: ObjectKind) -> Option<&str> {
        self.names(&[kind]).next()
    }

    /// `model`, or else `model2`, `model3`, ….
    pub fn unused_name(&self, stem: &str) -> String {
        let mut names = [stem.into()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
        names.find(|name| self.get(name).is_none()).unwrap_or_default()
    }
}
