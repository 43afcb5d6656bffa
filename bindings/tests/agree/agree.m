% As agree.c, with the table as a struct of columns.
list = argv();
lines = strsplit(strtrim(fileread(list{1})), newline);
cells = vertcat(regexp(lines, ',', 'split'){:});
for column = cells
    numbers = str2double(column(2:end));
    if any(isnan(numbers))
        columns.(column{1}) = column(2:end);
    else
        columns.(column{1}) = numbers;
    end
end
model = limen.fit(columns, 'class', list{2});
model.save(list{3});
for at = 3:numel(list)
    if at > 3
        model = limen.load_model(list{at});
    end
    [~, score] = model.predict(columns);
    fprintf('%.17g\n', score);
end
