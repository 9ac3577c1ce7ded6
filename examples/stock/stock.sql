CREATE TABLE items (sku TEXT PRIMARY KEY, name TEXT NOT NULL, count INTEGER NOT NULL CHECK (count >= 0));
CREATE TABLE movements (sku TEXT NOT NULL REFERENCES items, day TEXT NOT NULL, change INTEGER NOT NULL);

INSERT INTO items VALUES ('MUG-1', 'Enamel mug', 120), ('TEA-7', 'Smoked tea, 100 g', 35);
INSERT INTO movements VALUES
    ('MUG-1', '2027-03-01', 150), ('MUG-1', '2027-03-03', -18), ('MUG-1', '2027-03-05', -12),
    ('MUG-1', '2027-03-08', -9), ('TEA-7', '2027-03-02', 40), ('TEA-7', '2027-03-06', -5);
