classdef Handle < handle
    %HANDLE Owns a model or predictions inside the MEX file.
    properties (Transient, SetAccess = private)
        id = 0
    end

    methods
        function self = Handle(id)
            if nargin > 0
                self.id = id;
            end
        end

        function delete(self)
            limen.internal.release(self.id);
        end
    end
end
