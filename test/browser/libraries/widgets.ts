/** One page for each library, written as its own documentation shows. Each puts its result into the status. */
export const PACKAGES =
  `react@19 react-dom@19 vue@3 @dnd-kit/core@6 @dnd-kit/sortable@10 @dnd-kit/utilities@3 @hello-pangea/dnd@18
  react-dnd@16 react-dnd-html5-backend@16 vuedraggable@4 react-dropzone@14 @tanstack/react-virtual@3 react-datepicker@8
  react-day-picker@9 flatpickr@4`.split(/\s+/);

const react = (code: string) => `import { useRef, useState } from 'react';
import { createRoot } from 'react-dom/client';
const FRUIT = ['Apple', 'Banana', 'Cherry', 'Date'];
const box = { padding: 12, margin: '0 0 8px', width: 200, border: '1px solid' };
const moved = (items, from, to) => items.toSpliced(from, 1).toSpliced(to, 0, items[from]);
${code}
createRoot(document.querySelector('#app')).render(<App />);`;

const dndKit = (constraint: string) =>
  react(`import { DndContext, PointerSensor, closestCenter, useSensor, useSensors } from '@dnd-kit/core';
import { SortableContext, useSortable } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
function Item({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  return <div id={id} ref={setNodeRef} style={{ ...box, transform: CSS.Transform.toString(transform), transition }} {...attributes} {...listeners}>{id}</div>;
}
function App() {
  const [items, set] = useState(FRUIT);
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: ${constraint} }));
  const end = ({ active, over }) => over && set(moved(items, items.indexOf(active.id), items.indexOf(over.id)));
  return <><DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={end}>
    <SortableContext items={items}>{items.map((id) => <Item key={id} id={id} />)}</SortableContext>
  </DndContext><output>{items.join()}</output></>;
}`);

const vueDraggable = (options: string) => `import { createApp, h, ref } from 'vue';
import draggable from 'vuedraggable/src/vuedraggable.js';
const items = ref(['Apple', 'Banana', 'Cherry', 'Date']);
const item = ({ element }) => [h('div', { id: element, style: 'padding: 12px; width: 200px; border: 1px solid' }, element)];
createApp(() => [
  h(draggable, { modelValue: items.value, 'onUpdate:modelValue': (all) => (items.value = all), itemKey: (one) => one, ${options} }, { item }),
  h('output', items.value.join()),
]).mount('#app');`;

export const SORTABLE = {
  'dnd-kit': dndKit('{ distance: 5 }'),
  'dnd-kit-hold': dndKit('{ delay: 250, tolerance: 5 }'),
  'hello-pangea': react(`import { DragDropContext, Draggable, Droppable } from '@hello-pangea/dnd';
function App() {
  const [items, set] = useState(FRUIT);
  const end = ({ source, destination }) => destination && set(moved(items, source.index, destination.index));
  return <><DragDropContext onDragEnd={end}><Droppable droppableId="list">{(list) =>
    <div ref={list.innerRef} {...list.droppableProps}>{items.map((id, index) => <Draggable key={id} draggableId={id} index={index}>{(item) =>
      <div id={id} ref={item.innerRef} {...item.draggableProps} {...item.dragHandleProps} style={{ ...box, ...item.draggableProps.style }}>{id}</div>
    }</Draggable>)}{list.placeholder}</div>
  }</Droppable></DragDropContext><output>{items.join()}</output></>;
}`),
  'react-dnd': react(`import { DndProvider, useDrag, useDrop } from 'react-dnd';
import { HTML5Backend } from 'react-dnd-html5-backend';
function Card({ id, index, move }) {
  const ref = useRef();
  const [, drag] = useDrag({ type: 'card', item: () => ({ index }) });
  const [, drop] = useDrop({ accept: 'card', hover(item, monitor) {
    const { top, height } = ref.current.getBoundingClientRect();
    const past = monitor.getClientOffset().y - top - height / 2;
    if (item.index === index || (item.index < index ? past < 0 : past > 0)) return;
    move(item.index, index);
    item.index = index;
  } });
  drag(drop(ref));
  return <div id={id} ref={ref} style={box}>{id}</div>;
}
function App() {
  const [items, set] = useState(FRUIT);
  const move = (from, to) => set((all) => moved(all, from, to));
  return <><DndProvider backend={HTML5Backend}>{items.map((id, index) => <Card key={id} {...{ id, index, move }} />)}</DndProvider>
    <output>{items.join()}</output></>;
}`),
  vuedraggable: vueDraggable('animation: 150'),
  'vuedraggable-hold': vueDraggable('animation: 150, delay: 200, forceFallback: true'),
};

export const OTHERS = {
  dropzone: react(`import { useDropzone } from 'react-dropzone';
function Zone({ name, noClick }) {
  const { getRootProps, getInputProps, acceptedFiles } = useDropzone({ noClick });
  return <><div {...getRootProps({ style: box })}><input {...getInputProps()} />{name}</div><output>{acceptedFiles[0]?.name}</output></>;
}
const App = () => <><Zone name="Drop or click" /><Zone name="Only drop" noClick /></>;`),
  virtual: react(`import { useVirtualizer } from '@tanstack/react-virtual';
function App() {
  const [pane, [picked, pick]] = [useRef(), useState('')];
  const list = useVirtualizer({ count: 10000, getScrollElement: () => pane.current, estimateSize: () => 40 });
  return <><div ref={pane} className="rows" style={{ height: 200, overflow: 'auto' }}><div style={{ height: list.getTotalSize(), position: 'relative' }}>
    {list.getVirtualItems().map(({ key, index, start }) =>
      <button key={key} style={{ position: 'absolute', height: 40, transform: 'translateY(' + start + 'px)' }} onClick={() => pick('Got ' + index)}>Row {index}</button>)}
  </div></div><output>{picked}</output></>;
}`),
  dates: react(`import flatpickr from 'flatpickr';
import DatePicker from 'react-datepicker';
import { DayPicker } from 'react-day-picker';
import 'flatpickr/dist/flatpickr.css';
import 'react-datepicker/dist/react-datepicker.css';
import 'react-day-picker/style.css';
const MAY = new Date(2030, 4, 1);
const mount = (input) => void (input && flatpickr(input, { defaultDate: MAY }));
function App() {
  const [day, set] = useState(MAY);
  return <><output>{day?.toDateString()}</output><label htmlFor="from">From</label><DatePicker id="from" selected={day} onChange={set} />
    <input aria-label="Until" ref={mount} /><DayPicker mode="single" defaultMonth={MAY} selected={day} onSelect={set} /></>;
}`),
};
