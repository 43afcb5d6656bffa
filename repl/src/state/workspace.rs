//! The context and objects for a verb that only calls the library.
//! It can be sent to another thread, and abandoned there.

use std::sync::Arc;

use either::Either;
use limen::internal::Token;
use limen::{Context, Data, Model, Predictions};

use super::objects::{Object, Objects};
use super::transcript::Transcript;
use crate::command::Command;
use crate::error::CommandError;
use crate::verbs::Verb;

pub struct Workspace {
    pub context: Context,
    pub objects: Objects,
    pub transcript: Transcript,
}

type ModelAndData = (Arc<Model>, Arc<Data>);

// A verb's operands have been checked by the time it asks for them.
impl Workspace {
    pub fn object(&self, name: &Token) -> Result<Object, CommandError> {
        self.objects.get(name.text).cloned().ok_or_else(|| unchecked(name))
    }

    pub fn data(&self, name: &Token) -> Result<Arc<Data>, CommandError> {
        if let Object::Data(data) = self.object(name)? { Ok(data) } else { Err(unchecked(name)) }
    }

    pub fn model(&self, name: &Token) -> Result<Arc<Model>, CommandError> {
        if let Object::Model(model) = self.object(name)? { Ok(model) } else { Err(unchecked(name)) }
    }

    pub fn predictions(&self, name: &Token) -> Result<Arc<Predictions>, CommandError> {
        if let Object::Predictions(all) = self.object(name)? { Ok(all) } else { Err(unchecked(name)) }
    }

    /// The operands of a `verb` that takes either.
    pub fn model_and_data_or_predictions(
        &self,
        command: &Command,
        verb: &Verb,
    ) -> Result<Either<ModelAndData, Arc<Predictions>>, CommandError> {
        match (self.object(&command.operands[0])?, &command.operands[1..]) {
            (Object::Model(model), [data]) => Ok(Either::Left((model, self.data(data)?))),
            (Object::Predictions(predictions), []) => Ok(Either::Right(predictions)),
            _ => Err(CommandError::new(format!(
                "`{}` takes a model with one table of data, or predictions alone",
                verb.name
            ))
            .try_this(format!("write it like `{}`", verb.example))
            .at(command.operands[0].span())),
        }
    }
}

fn unchecked(name: &Token) -> CommandError {
    CommandError::new(format!("`{}` cannot be used here", name.text)).at(name.span())
}
