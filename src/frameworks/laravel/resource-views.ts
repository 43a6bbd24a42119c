import { inWords } from '../../workflows/generate/casing.ts';
import type { Field, FieldType } from '../../workflows/generate/fields.ts';
import { perField } from '../php/generation.ts';
import type { LaravelResource } from './resource.ts';

const INPUTS: Partial<Record<FieldType, string>> = {
  string: 'type="text" maxlength="255"',
  integer: 'type="number"',
  decimal: 'type="number" step="0.01"',
  date: 'type="date"',
  datetime: 'type="datetime-local" step="1"',
};

/** A PHP expression for the field's value as text. */
function valueOf({ name, type }: Field): string {
  const value = `$record->${name}`;
  const special: Partial<Record<FieldType, string>> = {
    boolean: `${value} ? 'Yes' : 'No'`,
    date: `${value}?->toDateString()`,
    datetime: `${value}?->toDateTimeString()`,
    json: `${value} === null ? '' : json_encode(${value})`,
  };
  return special[type] ?? value;
}

function control(field: Field): string {
  const { name, type, nullable } = field;
  if (type === 'boolean') {
    const checked = `{{ old('${name}', $record->${name}) ? 'checked' : '' }}`;
    return `<input type="hidden" name="${name}" value="0"><input type="checkbox" id="${name}" name="${name}" value="1" ${checked}>`;
  }
  const attributes = `id="${name}" name="${name}"${nullable ? '' : ' required'}`;
  const value = `{{ old('${name}', ${valueOf(field)}) }}`;
  return INPUTS[type]
    ? `<input ${INPUTS[type]} ${attributes} value="${value}">`
    : `<textarea ${attributes}>${value}</textarea>`;
}

/** Plain pages that need no layout or build of the project's, by the name of the view. */
export function viewFiles({ name, slug, fields }: LaravelResource): Record<string, string> {
  const [one, many] = [inWords(name), inWords(slug)];
  const page = (title: string, content: string): string =>
    `@extends('${slug}.layout')\n\n@section('title', ${title})\n\n@section('content')\n${content}\n@endsection\n`;
  const row = (field: Field): string => `<p>
            <label for="${field.name}">${inWords(field.name)}</label>
            ${control(field)}
            @error('${field.name}') <span role="alert">{{ $message }}</span> @enderror
        </p>`;

  return {
    layout: `<!DOCTYPE html>
<html lang="{{ str_replace('_', '-', app()->getLocale()) }}">
<head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>@yield('title')</title>
</head>
<body>
    <nav><a href="{{ route('${slug}.index') }}">${many}</a></nav>
    <main>
        <h1>@yield('title')</h1>
        @yield('content')
    </main>
</body>
</html>
`,
    index: page(
      `'${many}'`,
      `    <p><a href="{{ route('${slug}.create') }}">New ${one.toLowerCase()}</a></p>
    <table>
        <tr>
            <th>ID</th>
            ${perField(fields, 3, (field) => `<th>${inWords(field.name)}</th>`)}
        </tr>
        @foreach ($records as $record)
            <tr>
                <td><a href="{{ route('${slug}.show', $record) }}">{{ $record->id }}</a></td>
                ${perField(fields, 4, (field) => `<td>{{ ${valueOf(field)} }}</td>`)}
            </tr>
        @endforeach
    </table>
    {{ $records->links() }}`,
    ),
    show: page(
      `'${one} '.$record->id`,
      `    <dl>
        ${perField(fields, 2, (field) => `<dt>${inWords(field.name)}</dt><dd>{{ ${valueOf(field)} }}</dd>`)}
    </dl>
    <p><a href="{{ route('${slug}.edit', $record) }}">Edit</a></p>
    <form method="POST" action="{{ route('${slug}.destroy', $record) }}">
        @csrf
        @method('DELETE')
        <button>Delete</button>
    </form>`,
    ),
    form: page(
      `$record->exists ? 'Edit ${one.toLowerCase()}' : 'New ${one.toLowerCase()}'`,
      `    <form method="POST" action="{{ $record->exists ? route('${slug}.update', $record) : route('${slug}.store') }}">
        @csrf
        @method($record->exists ? 'PUT' : 'POST')
        ${perField(fields, 2, row)}
        <button>Save</button>
    </form>`,
    ),
  };
}
