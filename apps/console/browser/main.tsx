import { render } from 'preact';
import { App } from './app';
import './styles/page.css';
import './styles/parts.css';
import './styles/review.css';

render(<App />, document.body);
