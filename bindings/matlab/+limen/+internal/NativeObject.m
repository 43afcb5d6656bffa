classdef NativeObject < handle
    %NATIVEOBJECT What models and predictions share: an object inside the MEX file, and its report.
    properties (SetAccess = private)
        report % What the call that made it reported
    end

    % Not private, since after `clear functions` Octave would deny an object its own.
    properties (Hidden, SetAccess = private)
        owner
    end

    methods
        function self = NativeObject(made)
            [self.owner, self.report] = deal(made.handle, made.report);
        end

        function delete(self)
            if isobject(self.owner)
                limen.internal.release(self.owner.id);
            end
        end
    end
end
