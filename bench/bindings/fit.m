% As fit.c.
list = argv();
peak_bytes = @() 1024 * str2double(regexp(fileread('/proc/self/status'), 'VmHWM:\s*(\d+)', 'tokens', 'once'));
table = fopen(list{1});
X = fread(table, str2double(list(3:4))', 'double');
y = fread(table, Inf, 'double');
limen.fit([0; 1], [0; 1], 'logistic');
peak = fopen('/proc/self/clear_refs', 'w');
fputs(peak, '5');
fclose(peak);
before = peak_bytes();
for at = 1:5
    tic;
    model = limen.fit(X, y, list{2});
    taken(at) = toc;
    clear model
    if at == 1
        fprintf('bytes %d\n', peak_bytes() - before);
    end
end
fprintf('seconds %g\n', min(taken));
