function release(id)
%RELEASE Free a model or predictions. A second time does nothing, as Octave may delete an object twice.
[~, ~, ~] = limen.internal.gateway('release', '', struct('id', id), []);
end
