import { viteApp } from '../../test/support/app-cache.ts';
import type { BuggyApp } from './bug.ts';

const APP = `<script setup lang="ts">
import { ref } from 'vue';
import TaskCard from './components/TaskCard.vue';

interface Task {
  title: string;
}

const tasks = ref<Task[]>([]);
const isOpen = ref(false);

function rename() {
  tasks.value[0].title = 'Renamed';
}

async function sync() {
  await new Promise((resolve) => setTimeout(resolve, 50));
  tasks.value = JSON.parse(localStorage.getItem('tasks')!).items;
}
</script>

<template>
  <h1>Tasks</h1>
  <button @click="rename">Rename</button>
  <button @click="sync">Sync</button>
  <button @click="isOpen = true">Open</button>
  <TaskCard v-if="isOpen" :task="{ title: 'Water the plants' }" />
</template>
`;

const CARD = `<script setup lang="ts">
defineProps<{ task: { title: string; owner?: { name: string } } }>();
</script>

<template>
  <article>
    <h2>{{ task.title }}</h2>
    <p>{{ task.owner!.name }}</p>
  </article>
</template>
`;

const [app, card] = ['src/App.vue', 'src/components/TaskCard.vue'];

export const vue: BuggyApp = {
  name: 'Vue',
  base: () => viteApp('vue-ts'),
  files: () => ({ [app]: APP, [card]: CARD }),
  bugs: [
    { title: 'handler', page: '/', trigger: { click: 'Rename' }, file: app, code: "'Renamed'" },
    { title: 'after await', page: '/', trigger: { click: 'Sync' }, file: app, code: 'JSON.parse' },
    { title: 'template', page: '/', trigger: { click: 'Open' }, file: card, code: 'owner!.name' },
    { title: 'syntax', page: '/', trigger: { replace: 'ref(false)' }, file: app, code: 'ref(false))' },
  ],
};
