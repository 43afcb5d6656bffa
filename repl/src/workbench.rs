//! What a verb that only calls the library works with. It can be sent to another thread, and left there.

use std::sync::Arc;

use limen::{Context, Data, Model, Predictions};

use crate::fault::Fault;
use crate::lexer::Piece;
use crate::objects::{Object, Objects};

pub struct Workbench {
    pub context: Context,
    pub objects: Objects,
}

// A verb's operands have been checked by the time it asks for them.
impl Workbench {
    pub fn object(&self, name: &Piece) -> Result<Object, Fault> {
        self.objects.get(name.text).cloned().ok_or_else(|| unchecked(name))
    }

    pub fn data(&self, name: &Piece) -> Result<Arc<Data>, Fault> {
        if let Object::Data(data) = self.object(name)? { Ok(data) } else { Err(unchecked(name)) }
    }

    pub fn model(&self, name: &Piece) -> Result<Arc<Model>, Fault> {
        if let Object::Model(model) = self.object(name)? { Ok(model) } else { Err(unchecked(name)) }
    }

    pub fn predictions(&self, name: &Piece) -> Result<Arc<Predictions>, Fault> {
        if let Object::Predictions(all) = self.object(name)? { Ok(all) } else { Err(unchecked(name)) }
    }
}

fn unchecked(name: &Piece) -> Fault {
    Fault::new(format!("`{}` cannot stand here", name.text)).at(name.span())
}
