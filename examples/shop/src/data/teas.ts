export interface Tea {
  id: string;
  name: string;
  notes: string;
  cents: number;
  vessel: 'cup' | 'pot' | 'bowl';
  colors: { backdrop: string; glaze: string; brew: string };
}

export const teas: Tea[] = [
  {
    id: 'sencha',
    name: 'Sencha',
    notes: 'Green, sweet and grassy',
    cents: 1400,
    vessel: 'cup',
    colors: { backdrop: '#e0e9cf', glaze: '#4d7358', brew: '#c3cf6e' },
  },
  {
    id: 'assam',
    name: 'Assam',
    notes: 'Black, malty and bold',
    cents: 1200,
    vessel: 'pot',
    colors: { backdrop: '#f4dcc6', glaze: '#a9532f', brew: '#e9b48a' },
  },
  {
    id: 'matcha',
    name: 'Matcha',
    notes: 'Stone-ground and creamy',
    cents: 2600,
    vessel: 'bowl',
    colors: { backdrop: '#d8e6df', glaze: '#2f423d', brew: '#93bd5b' },
  },
  {
    id: 'earl-grey',
    name: 'Earl Grey',
    notes: 'Black, with bergamot',
    cents: 1300,
    vessel: 'pot',
    colors: { backdrop: '#dce2ee', glaze: '#475d88', brew: '#b4c3e0' },
  },
  {
    id: 'oolong',
    name: 'Oolong',
    notes: 'Roasted, with honey notes',
    cents: 1900,
    vessel: 'bowl',
    colors: { backdrop: '#f5e7bf', glaze: '#b9852d', brew: '#7c4519' },
  },
  {
    id: 'rooibos',
    name: 'Rooibos',
    notes: 'Mellow and caffeine-free',
    cents: 1100,
    vessel: 'cup',
    colors: { backdrop: '#f3dad6', glaze: '#9c4549', brew: '#e08a4c' },
  },
];
