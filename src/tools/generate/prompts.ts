import { lines } from '../../core/text.ts';
import { UNLISTED_TOOLS, type Prompt } from '../../toolkit/resource.ts';

const newFeature: Prompt = {
  name: 'new-feature',
  description: 'Build a feature: scaffold, implement, test, and verify it in the browser.',
  arguments: [{ name: 'description', description: 'What the feature should do', required: true }],
  text: ({ description }) =>
    lines(
      `Build this feature: ${description}`,
      UNLISTED_TOOLS,
      '1. Call inspect_project and route_map, and read_relevant_files for the feature. In an empty workspace, start with scaffold_project.',
      "2. Scaffold what is new with the generators, which follow the project's conventions: generate_component, add_react_route, generate_api_route.",
      '3. Implement the behaviour, with its empty, loading and error states.',
      '4. Write tests in the style of those there, and call run_project_checks until it passes. Never weaken a check.',
      '5. Call start_dev_server and browser_navigate, and use the feature as a person would with browser_act. Fix what the replies report, until get_errors has nothing.',
      '6. Look at it with browser_screenshot. Report the files, what you verified, and what you did not.',
    ),
};

const newReactComponent: Prompt = {
  name: 'new-react-component',
  description: 'Generate a React component, wire it into a page, and look at it.',
  arguments: [
    { name: 'name', description: 'The component: UserCard', required: true },
    { name: 'route', description: 'The URL path of the page that shows it' },
  ],
  text: ({ name, route }) =>
    lines(
      `Add the React component ${name} to this app. ${UNLISTED_TOOLS}`,
      '1. Call generate_react_component with the props it needs and test: true, then replace its placeholder markup.',
      route
        ? `2. Find ${route} with route_map and render the component in that page. If there is no such route, call add_react_route first.`
        : '2. Choose the page where it belongs with route_map, and render it there.',
      '3. Call analyze_react_component on its file, and run_project_checks, until both pass.',
      `4. Call start_dev_server, browser_navigate to ${route ?? 'that page'}, and browser_screenshot. Fix what looks wrong and what get_errors reports.`,
      '5. Report the files and what the screenshot shows.',
    ),
};

export const generatePrompts: Prompt[] = [newFeature, newReactComponent];
