CREATE TABLE orders (number INTEGER PRIMARY KEY, customer TEXT NOT NULL, item TEXT NOT NULL, status TEXT NOT NULL);

INSERT INTO orders VALUES
    (1001, 'ana', 'Enamel mug', 'shipped on 8 March'),
    (1002, 'bo', 'Smoked tea', 'being packed'),
    (1003, 'ana', 'Teapot', 'lost by the carrier');
