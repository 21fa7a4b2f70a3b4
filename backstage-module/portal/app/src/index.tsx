import '@backstage/ui/css/styles.css';
import { createRoot } from 'react-dom/client';

// One bundle holds both frontend systems, so that the browser tests can try the plugin in each.
const app = window.location.pathname.startsWith('/legacy/')
  ? import('./LegacyApp')
  : import('./App');

app.then(({ root }) => createRoot(document.getElementById('root')!).render(root));
